#pragma once

#include <array>
#include <string>
#include <string_view>

namespace annals::redact {

/// Masked JSON members in which a second scan found nothing. Nearly every line has the same masked `cwd`, and the
/// scan of a member depends on its bytes alone.
class CleanMembers {
public:
  [[nodiscard]] bool contains(std::string_view member) const {
    return member.size() <= max_bytes && members_[slot_of(member)] == member;
  }

  void add(std::string_view member) {
    if (member.size() <= max_bytes) {
      members_[slot_of(member)] = member;
    }
  }

private:
  static constexpr std::size_t max_bytes = 256;
  static constexpr std::size_t slots = 256;

  static std::size_t slot_of(std::string_view member) { return std::hash<std::string_view>()(member) % slots; }

  std::array<std::string, slots> members_;
};

} // namespace annals::redact
