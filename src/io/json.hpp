// Reading JSON, as tolerantly as the harnesses' own parsers do.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace annals::io {

/// A value in a parsed document, valid until its parser's next `parse`. Looking up what is not there gives an
/// absent value, so lookups chain: `entry["payload"]["cwd"].string()`.
class Json {
public:
  Json() = default;

  explicit operator bool() const { return element_[0] != 0; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_null() const;

  Json operator[](std::string_view key) const;
  /// Empty unless this is a string.
  [[nodiscard]] std::string_view string() const;
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<bool> boolean() const;
  /// 0 unless this is a whole number that is not negative.
  [[nodiscard]] std::uint64_t count() const;
  /// Empty unless this is an array.
  [[nodiscard]] std::vector<Json> items() const;
  /// The strings among `items`.
  [[nodiscard]] std::vector<std::string> strings() const;
  /// Empty unless this is an object.
  [[nodiscard]] std::vector<std::pair<std::string_view, Json>> members() const;
  [[nodiscard]] std::string minified() const;

  /// The reverse of JsonWriter::value, for text, counts, flags, optional integers, sets of text and maps of those.
  template <typename T>
  void read(T& out) const {
    if constexpr (std::same_as<T, std::string>) {
      out = string();
    } else if constexpr (std::same_as<T, bool>) {
      out = boolean().value_or(false);
    } else if constexpr (std::same_as<T, std::uint64_t>) {
      out = count();
    } else if constexpr (std::same_as<T, std::optional<std::int64_t>>) {
      out = integer();
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (const auto& [name, value] : members()) {
        value.read(out[std::string(name)]);
      }
    } else {
      for (const Json item : items()) {
        out.emplace(item.string());
      }
    }
  }

  /// Whether `test` passes a member, at any depth, whose key is `keys[index]`. Keys have under 64 bytes.
  [[nodiscard]] bool has_member(std::span<const std::string_view> keys,
                                const std::function<bool(std::size_t index, Json value)>& test) const;

  /// Where each of `strings` stands among this value's keys and strings, counted in document order. Sorted.
  [[nodiscard]] std::vector<std::size_t> ordinals_of(const std::vector<Json>& strings) const;

private:
  friend struct JsonElement;
  // A simdjson::dom::element, kept opaque so that its large header is compiled once.
  std::array<std::uintptr_t, 2> element_{};
};

/// `json` with each escape of half a character, which strict parsers refuse, replaced by that of U+FFFD.
std::string without_lone_surrogates(std::string_view json);

inline constexpr std::size_t json_padding = 64;

class JsonParser {
public:
  JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;
  ~JsonParser();

  /// An object or array, after an optional BOM; absent for anything else. Lone surrogates, invalid UTF-8 and
  /// numbers out of range are accepted, and read as substitutes. `padded` promises `json_padding` readable bytes after
  /// `text`, which saves a copy.
  Json parse(std::string_view text, bool padded = false);

  /// As `parse`, but for any value.
  Json parse_value(std::string_view text, bool padded = false);

  /// Whether the last text was read as it stood, which proves that it is UTF-8.
  [[nodiscard]] bool took_as_is() const;

  /// Why the last `parse` gave nothing.
  [[nodiscard]] std::string_view error() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace annals::io
