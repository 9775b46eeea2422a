// Credentials that have been masked once, known by keyed hashes alone.
#pragma once

#include "io/digest.hpp"
#include "redact/gate.hpp"

#include <map>
#include <optional>
#include <shared_mutex>
#include <unordered_map>

namespace annals::redact {

/// All that is kept of a value. It has one hash of its head and not one for each length, since those would give the
/// value away a character at a time.
struct LearnedValue {
  std::array<char, 16> hash{}; ///< Its tag is the first four bytes, in hex.
  std::uint32_t gate = 0;      ///< Of its window.
  std::uint32_t head_hash = 0; ///< Of its bytes up to the end of the window.
  std::uint16_t length = 0;
  std::uint16_t window_at = 0;
  bool is_cut = false; ///< It is only the head of a value. It is never looked for, but may get that value's tag.

  [[nodiscard]] std::string tag() const;
};

/// Where a learned value stands in a text.
struct Occurrence {
  std::vector<Span> pieces; ///< More than one if it is wrapped.
  std::string tag;
};

/// The table only grows. Safe to share between threads.
class LearnedValues {
public:
  explicit LearnedValues(const io::Hmac& key);

  /// Returns whether `value` is new, and fit to be learned.
  bool learn(std::string_view value, bool is_cut = false);
  /// Returns whether it is new.
  bool add(const LearnedValue& value);
  /// From now on `learn` does nothing, so that the same text always gets the same masks.
  void freeze() { frozen_ = true; }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// In the order in which they were added, from the one with this index on.
  [[nodiscard]] std::vector<LearnedValue> from(std::size_t index) const;

  /// Appends the places in `text`, which is padded as a View's, where a value's window may begin. In order.
  void find_windows(std::string_view text, std::vector<std::uint32_t>& places) const;
  /// The longest value, whole, wrapped or cut short, whose window begins at `window` of `scope`.
  [[nodiscard]] std::optional<Occurrence> at(std::string_view scope, std::size_t window) const;
  /// The tag of the value that `head` is the beginning of; empty if none is known.
  [[nodiscard]] std::string tag_of_whole(std::string_view head) const;
  /// For the tag of each cut value whose whole is known, the tag of that.
  [[nodiscard]] std::map<std::string, std::string, std::less<>> tags_of_wholes() const;

private:
  /// Values that share a gate are told apart by their hashes, so each place and length is tried once.
  struct Layout {
    std::uint16_t length;
    std::uint16_t window_at;
    auto operator<=>(const Layout&) const = default;
  };

  [[nodiscard]] std::optional<LearnedValue> describe(std::string_view value) const;
  [[nodiscard]] std::uint32_t head_hash_of(std::string_view head) const;
  [[nodiscard]] const LearnedValue* longest_with_head(std::uint32_t gate, std::uint32_t head_hash) const;
  [[nodiscard]] std::optional<Occurrence> whole_at(std::string_view scope, std::size_t begin, std::size_t length) const;
  [[nodiscard]] std::optional<Occurrence> cut_at(std::string_view scope, std::size_t window, std::size_t begin) const;

  const io::Hmac& key_;
  Gate gate_;
  std::atomic<std::size_t> size_ = 0;
  bool frozen_ = false;
  mutable std::shared_mutex mutex_;
  std::vector<LearnedValue> values_;
  // Indices into `values_`, by the first eight bytes of the hash, and by the gate with the head's hash.
  std::unordered_map<std::uint64_t, std::size_t> wholes_;
  std::unordered_map<std::uint64_t, std::size_t> cuts_;
  std::unordered_map<std::uint64_t, std::size_t> longest_;
  std::unordered_map<std::uint32_t, std::vector<Layout>> layouts_; ///< By gate, the longest first.
};

} // namespace annals::redact
