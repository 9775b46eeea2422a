// What a scanner reads: text with one layer of escapes decoded, and the way back to the bytes it came from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace annals::redact {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view in(std::string_view text) const { return text.substr(begin, size()); }
  [[nodiscard]] Span shifted(std::size_t by) const { return {begin + by, end + by}; }
  bool operator==(const Span&) const = default;
};

/// The text is valid UTF-8, with CRLF read as LF. No match may leave its scope: a JSON key, string or number, or a
/// piece of plain text.
class View {
public:
  /// How many bytes may be read past the end of `text`.
  static constexpr std::size_t padding = 64;

  /// Decodes `ranges` of JSON, none of which starts or ends inside a string, and puts a `;` after each. Punctuation
  /// stays as it is. The strings whose ordinals are in `opaque` are left empty. Returns true if the text differs from
  /// the ranges only as JSON's own rules for strings say, and the ranges hold no control character. Without `opaque`,
  /// any bytes may be given; the View of invalid JSON is of no use.
  bool read_json(std::string_view json, std::span<const Span> ranges, std::span<const std::size_t> opaque = {});
  void read_text(std::string_view text);
  /// Decodes those lines of `outer` that still hold backslash escapes, percent-encoding or terminal colour codes.
  /// Returns false if there are none.
  bool read_nested(const View& outer);

  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }
  /// After `read_json`: the offsets of the quotes round the strings.
  [[nodiscard]] std::span<const std::uint32_t> quotes() const { return {quotes_.data(), 2 * string_count_}; }
  /// Where `span`, which is not empty, came from. An escape is covered whole.
  [[nodiscard]] Span origin(Span span) const;
  /// Whether `offset` in the origin of a nested view lies inside an escape, after its first byte.
  [[nodiscard]] bool splits_escape(std::size_t offset) const;

  /// The scope that holds `offset`; empty at punctuation.
  [[nodiscard]] Span scope_at(std::size_t offset) const;
  /// The first scope that ends after `offset`, or an empty span at the end of the text.
  [[nodiscard]] Span scope_from(std::size_t offset) const;

  [[nodiscard]] bool is_json() const { return is_json_; }
  [[nodiscard]] bool is_number(Span scope) const;
  [[nodiscard]] bool is_key(Span scope) const;
  /// The string or number that `scope` is the key of, or an empty span.
  [[nodiscard]] Span value_of(Span scope) const;
  /// The end of the last string of the array that follows on from `scope`, looking at most `reach` bytes ahead.
  [[nodiscard]] std::size_t end_of_siblings(Span scope, std::size_t reach) const;
  /// The whole member, key and value with their quotes, that `scope` is part of.
  [[nodiscard]] Span member_of(Span scope) const;

private:
  /// An escape of the given sizes, after which the text and its origin run in step.
  struct Anchor {
    std::uint32_t at;
    std::uint32_t origin;
    std::uint8_t size;
    std::uint8_t origin_size;
    /// The exceptions to running in step: a bit for the start of each two-byte escape in the next 64 bytes.
    std::uint64_t later_escapes = 0;
  };

  template <typename Chunk>
  class JsonReader;

  /// How many of `size` ascending keys are at or before `offset`. A finding asks about neighbouring offsets many times,
  /// so the `last` answer is tried first.
  template <typename KeyAt>
  static std::size_t count_up_to(std::size_t size, const KeyAt& key_at, std::size_t offset, std::size_t& last) {
    if (last > size || (last > 0 && key_at(last - 1) > offset) || (last < size && key_at(last) <= offset)) {
      // As `upper_bound`, but without its branches, which no processor can predict.
      std::size_t count = 0;
      for (; size > 1; size -= size / 2) {
        count += key_at(count + (size / 2) - 1) <= offset ? size / 2 : 0;
      }
      last = count + (size == 1 && key_at(count) <= offset ? 1U : 0U);
    }
    return last;
  }

  void reset(std::size_t capacity, bool is_json);
  void append(std::string_view bytes);
  void anchor(std::size_t origin, std::size_t size = 0, std::size_t origin_size = 0);
  void note_escape(std::size_t origin, std::size_t size, std::size_t origin_size);
  void close_scope(std::size_t begin);
  bool mend_text(Span part);
  void read_nested_line(std::string_view outer, Span line, bool percent);
  [[nodiscard]] Span origin_of_byte(std::size_t offset) const;
  /// The index of the first string that ends after `offset`, or `string_count_`.
  [[nodiscard]] std::size_t string_from(std::size_t offset) const;
  [[nodiscard]] Span string_at(std::size_t index) const { return {quotes_[2 * index] + 1U, quotes_[(2 * index) + 1]}; }
  [[nodiscard]] std::size_t after_spaces(std::size_t offset) const;

  std::string buffer_;
  std::size_t size_ = 0;
  std::vector<Anchor> anchors_;
  /// For each string or piece of plain text, the offset before it, which may wrap round, and its end. Has room to
  /// spare.
  std::vector<std::uint32_t> quotes_;
  std::size_t string_count_ = 0;
  mutable std::size_t last_anchor_ = 0;
  mutable std::size_t last_string_ = 0;
  bool is_json_ = false;
  std::array<char, padding> tail_{}; ///< Scratch space for a JsonReader.
};

} // namespace annals::redact
