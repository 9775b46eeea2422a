// A compact form for derived data: a number takes seven bits a byte, a hash its own size, and a time is the difference
// from the previous time. The two classes have the same functions, so that one template lists a type's members for
// both.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace annals::model {

class Packer {
public:
  template <typename T>
  void number(T value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7U) {
      bytes += static_cast<char>(rest | 0x80U);
    }
    bytes += static_cast<char>(rest);
  }

  template <std::unsigned_integral T>
  void hash(T value) {
    std::array<char, sizeof(T)> parts{};
    for (std::size_t at = 0; at < parts.size(); ++at) {
      parts[at] = static_cast<char>(value >> (8 * at));
    }
    bytes.append(parts.data(), parts.size());
  }

  void time(std::optional<std::int64_t> value) {
    constexpr std::int64_t limit = std::int64_t{1} << 60; // Twice a step must not overflow.
    const std::int64_t step = std::clamp(value.value_or(last_), -limit, limit) - last_;
    number(!value ? 0 : (step < 0 ? -2 * step : (2 * step) + 1));
    last_ += step;
  }

  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }

  template <typename T>
  const T* maybe(const std::optional<T>& value) {
    number(value.has_value());
    return value ? &*value : nullptr;
  }

  template <typename T>
  std::span<const T> list(const std::vector<T>& items) {
    number(items.size());
    return items;
  }

  std::string bytes;

private:
  std::int64_t last_ = 0;
};

/// Reads zeros past the end, so no input is an error.
class Unpacker {
public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  void number(T& value) {
    value = static_cast<T>(next_number());
  }

  template <std::unsigned_integral T>
  void hash(T& value) {
    value = 0;
    const std::string_view bytes = take(sizeof(T));
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      value |= T{static_cast<unsigned char>(bytes[at])} << (8 * at);
    }
  }

  void time(std::optional<std::int64_t>& value) {
    const std::uint64_t code = next_number();
    const auto distance = static_cast<std::int64_t>(code / 2);
    last_ += code % 2 == 1 ? distance : -distance;
    value = code == 0 ? std::nullopt : std::optional(last_);
  }

  void time(std::int64_t& value) {
    std::optional<std::int64_t> read;
    time(read);
    value = last_;
  }

  void text(std::string& value) { value = take(next_number()); }
  /// `value` will point into the packed bytes.
  void text(std::string_view& value) { value = take(next_number()); }

  template <typename T>
  T* maybe(std::optional<T>& value) {
    return next_number() != 0 ? &value.emplace() : nullptr;
  }

  template <typename T>
  std::vector<T>& list(std::vector<T>& items) {
    items.resize(std::min<std::uint64_t>(next_number(), rest_.size() + 1));
    return items;
  }

protected:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t next_number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        break;
      }
    }
    return value;
  }

private:
  std::string_view rest_;
  std::int64_t last_ = 0;
};

} // namespace annals::model
