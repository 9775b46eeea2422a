// Reading JSON, as tolerantly as the harnesses' own parsers do.
#pragma once

#include "json/tape.hpp"

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace annals::json {

/// A value in a parsed document, valid until its parser's next `parse`. Looking up what is not there gives an
/// absent value, so lookups chain: `entry["payload"]["cwd"].string()`.
class Json {
public:
  Json() = default;

  explicit operator bool() const { return token_ != &absent; }
  [[nodiscard]] bool is_object() const { return kind() == '{'; }
  [[nodiscard]] bool is_array() const { return kind() == '['; }
  [[nodiscard]] bool is_string() const { return kind() == '"'; }
  [[nodiscard]] bool is_null() const { return kind() == 'n'; }

  [[gnu::always_inline]] Json operator[](std::string_view key) const {
    const Word* value = is_object() ? tape_->member_of(token_, key) : nullptr;
    return {tape_, value != nullptr ? value : &absent};
  }
  /// As `operator[]` for each of `keys`, in one pass over the members.
  [[nodiscard, gnu::always_inline]] auto pick(const auto&... keys) const {
    std::array<Json, sizeof...(keys)> values;
    for (const Word* key = token_ + 1; is_object() && Tape::kind_of(key) != '}'; key = tape_->after(key + 1)) {
      const std::string_view name = tape_->text_of(key);
      Json* value = values.data();
      std::ignore = ((name == keys || (++value, false)) || ...);
      if (value != values.data() + values.size() && !*value) {
        *value = {tape_, key + 1};
      }
    }
    return values;
  }
  /// Empty unless this is a string.
  [[nodiscard]] std::string_view string() const { return is_string() ? tape_->text_of(token_) : ""; }
  [[nodiscard]] std::optional<std::int64_t> integer() const {
    return kind() == 'l' ? std::optional(static_cast<std::int64_t>(token_[1])) : std::nullopt;
  }
  /// Whole or not.
  [[nodiscard]] std::optional<double> number() const {
    if (kind() == 'd') {
      return std::bit_cast<double>(token_[1]);
    }
    return kind() == 'l' ? std::optional(static_cast<double>(static_cast<std::int64_t>(token_[1]))) : std::nullopt;
  }
  [[nodiscard]] std::optional<bool> boolean() const {
    return kind() == 't' || kind() == 'f' ? std::optional(kind() == 't') : std::nullopt;
  }
  /// 0 unless this is a whole number that is not negative.
  [[nodiscard]] std::uint64_t count() const { return kind() == 'u' || integer() > 0 ? token_[1] : 0; }

  class Iterator;
  /// The items one by one; none unless this is an array.
  [[nodiscard]] auto each() const;
  /// The items of `each` in a vector.
  [[nodiscard]] std::vector<Json> items() const;
  /// The strings among `items`.
  [[nodiscard]] std::vector<std::string> strings() const;
  /// Empty unless this is an object.
  [[nodiscard]] std::vector<std::pair<std::string_view, Json>> members() const;
  [[nodiscard]] std::string minified() const;

  /// The reverse of Writer::value, for text, counts, flags, optional integers, sets of text and maps of those.
  template <typename T>
  void read(T& out) const;

  /// True if some member, at any depth, has the key `keys[index]` and a value that passes `test`. No key may be empty.
  /// A string value that spells a key is tested too, with the token after it, so false positives are possible.
  [[nodiscard]] bool may_have_member(std::span<const std::string_view> keys,
                                     const std::function<bool(std::size_t index, Json value)>& test) const;

  /// The sorted positions of the distinct `strings` among all keys and strings of this value, in document order.
  [[nodiscard]] std::vector<std::size_t> ordinals_of(std::vector<Json> strings) const;

private:
  friend class Parser;
  friend class DecodedParser;
  using Word = Tape::Word;
  static constexpr Word absent = 0;

  Json(const Tape* tape, const Word* token) : tape_(tape), token_(token) {}
  void add_minified(std::string& out) const;
  [[nodiscard]] char kind() const { return Tape::kind_of(token_); }

  const Tape* tape_ = nullptr;
  const Word* token_ = &absent;
};

class Json::Iterator {
public:
  Iterator() = default;
  explicit Iterator(Json item) : item_(item) {}

  Json operator*() const { return item_; }
  Iterator& operator++() {
    item_.token_ = item_.tape_->after(item_.token_);
    return *this;
  }
  bool operator==(const Iterator& other) const { return item_.token_ == other.item_.token_; }

private:
  Json item_;
};

inline auto Json::each() const {
  struct Items {
    Iterator first, last;
    [[nodiscard]] Iterator begin() const { return first; }
    [[nodiscard]] Iterator end() const { return last; }
  };
  return is_array() ? Items{Iterator({tape_, token_ + 1}), Iterator({tape_, tape_->after(token_) - 1})} : Items{};
}

template <typename T>
void Json::read(T& out) const {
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
    for (const Json item : each()) {
      out.emplace(item.string());
    }
  }
}

/// `json` with each escaped lone surrogate, which strict parsers refuse, replaced by the escape of U+FFFD.
std::string without_lone_surrogates(std::string_view json);

/// How many bytes past the end of a text the parser may read.
inline constexpr std::size_t padding = 64;

class Parser {
public:
  Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  /// An object or array, after an optional BOM; absent for anything else. Lone surrogates and invalid UTF-8 read
  /// as substitutes, and a number out of range keeps its digits in `minified`. `padded` promises `padding` readable
  /// bytes after `text`, which saves a copy.
  Json parse(std::string_view text, bool padded = false);

  /// As `parse`, but for any value.
  Json parse_value(std::string_view text, bool padded = false);

  static constexpr std::size_t max_kept_bytes = std::size_t{8} << 20;
  /// Gives back the memory of a text longer than `max_kept_bytes`, if there has been one. No Json may be used after.
  void trim();

  /// Why the last `parse` gave nothing.
  [[nodiscard]] std::string_view error() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace annals::json
