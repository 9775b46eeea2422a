#include "redact/view.hpp"

#include "os/system.hpp"
#include "redact/escapes.hpp"
#include "text/chunks.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace annals::redact {
namespace {

/// The next backslash, percent sign or ESC at or after `from` in padded text, or the end of the text.
std::size_t find_escape_start(std::string_view text, std::size_t from) {
  return text::with_chunks([text, from]<typename Chunk>() {
    for (std::size_t at = from; at < text.size(); at += text::chunk_bytes) {
      const Chunk chunk{text.data() + at};
      if (const std::uint64_t bits = chunk.equal('\\', '%', '\x1B'); bits != 0) {
        return std::min(at + static_cast<std::size_t>(std::countr_zero(bits)), text.size());
      }
    }
    return text.size();
  });
}

Decoded decode_any(std::string_view text, bool percent, char* out) {
  switch (text.front()) {
  case '\\':
    return decode_backslash(text, out);
  case '%':
    return percent ? decode_percent(text, out) : Decoded{};
  default:
    return decode_terminal_code(text);
  }
}

/// How much of `text`, which starts at an escape, is decoded: the rest of the line. A line that ends in a backslash
/// continues, as in a shell, and coloured output is taken whole.
std::size_t decoded_length(std::string_view text) {
  if (text.front() == '\x1B') {
    return text.size();
  }
  std::size_t end = text.find('\n', 1);
  while (end != npos && text[end - 1] == '\\') {
    end = text.find('\n', end + 1);
  }
  return std::min(end, text.size());
}

/// Whether `line` of padded text has an escape other than percent-encoding.
bool has_other_escape(std::string_view text, Span line) {
  text = text.substr(0, line.end);
  std::array<char, 4> ignored{};
  for (std::size_t at = find_escape_start(text, line.begin); at < line.end; at = find_escape_start(text, at + 1)) {
    if (decode_any(text.substr(at), false, ignored.data()).origin_size > 0) {
      return true;
    }
  }
  return false;
}

} // namespace

void View::reset(std::size_t capacity, bool is_json) {
  if (buffer_.size() < capacity + padding) {
    buffer_.resize(capacity + padding);
  }
  size_ = 0;
  anchors_.clear();
  string_count_ = 0;
  is_json_ = is_json;
}

void View::append(std::string_view bytes) {
  std::ranges::copy(bytes, buffer_.data() + size_);
  size_ += bytes.size();
}

inline void View::anchor(std::size_t origin, std::size_t size, std::size_t origin_size) {
  anchors_.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(origin),
                      static_cast<std::uint8_t>(size), static_cast<std::uint8_t>(origin_size)});
  size_ += size;
}

/// As `anchor`, but a two-byte escape joins the last anchor where it can.
inline void View::note_escape(std::size_t origin, std::size_t size, std::size_t origin_size) {
  Anchor& last = anchors_.back();
  if (const std::size_t distance = origin - last.origin - last.origin_size;
      origin_size == 2 && size == 1 && distance < text::chunk_bytes) {
    last.later_escapes |= std::uint64_t{1} << distance;
    ++size_;
  } else {
    anchor(origin, size, origin_size);
  }
}

inline void View::close_scope(std::size_t begin) {
  const std::size_t at = 2 * string_count_++;
  quotes_.resize(std::max(quotes_.size(), at + 2));
  quotes_[at] = static_cast<std::uint32_t>(begin - 1);
  quotes_[at + 1] = static_cast<std::uint32_t>(size_);
}

bool View::mend_text(Span part) {
  return text::mend_utf8(&buffer_[part.begin], part.size(), '?');
}

void View::read_text(std::string_view text) {
  reset(text.size(), false);
  anchor(0);
  std::size_t at = 0;
  for (std::size_t crlf = text.find("\r\n"); crlf != npos; crlf = text.find("\r\n", at)) {
    append(text.substr(at, crlf - at));
    buffer_[size_] = '\n';
    anchor(crlf, 1, 2);
    at = crlf + 2;
  }
  append(text.substr(at));
  // A NUL separates words, like the arguments in /proc/PID/cmdline.
  std::ranges::replace(std::span(buffer_).first(size_).subspan(std::min(this->text().find('\0'), size_)), '\0', ' ');
  close_scope(0);
  mend_text({0, size_});
}

[[gnu::flatten]] bool View::read_nested(const View& outer) {
  const std::string_view text = outer.text();
  reset(0, false);
  std::array<char, 4> ignored{};
  for (std::size_t at = find_escape_start(text, 0); at < text.size(); at = find_escape_start(text, at + 1)) {
    // Most are no escapes, which is quicker to see than their scope.
    const Span scope = decode_any(text.substr(at), true, ignored.data()).origin_size > 0 ? outer.scope_at(at) : Span{};
    const std::string_view rest = Span{at, std::max(at + 1, scope.end)}.in(text);
    if (scope.empty() || decode_any(rest, true, ignored.data()).origin_size == 0) {
      continue;
    }
    const std::size_t before = os::last_newline(Span{scope.begin, at}.in(text));
    const Span line{before == npos ? scope.begin : scope.begin + before + 1, at + decoded_length(rest)};
    if (buffer_.size() < size_ + line.size() + 1 + padding) {
      buffer_.reserve(text.size() + 1 + padding); // Growing step by step would hold two copies at once.
      buffer_.resize(size_ + line.size() + 1 + padding);
    }
    // One kind of encoding at a time: a secret inside nested JSON may hold a percent sign of its own.
    read_nested_line(text, line, !has_other_escape(text, {at, line.end}));
    at = line.end;
  }
  mend_text({0, size_});
  return size_ > 0;
}

void View::read_nested_line(std::string_view outer, Span line, bool percent) {
  outer = outer.substr(0, line.end);
  const std::size_t begin = size_;
  anchor(line.begin);
  for (std::size_t at = line.begin; at < line.end;) {
    const std::size_t next = find_escape_start(outer, at);
    append(outer.substr(at, next - at));
    const Decoded escape =
        next < line.end ? decode_any(outer.substr(next), percent, buffer_.data() + size_) : Decoded{};
    if (escape.origin_size > 0) {
      note_escape(next, escape.size, escape.origin_size);
    } else {
      append(outer.substr(next, 1));
    }
    at = next + std::max<std::size_t>(escape.origin_size, 1);
  }
  close_scope(begin);
  append("\n");
}

Span View::origin_of_byte(std::size_t offset) const {
  const auto start_of = [this](std::size_t index) { return anchors_[index].at; };
  const Anchor& anchor = anchors_[count_up_to(anchors_.size(), start_of, offset, last_anchor_) - 1];
  const std::size_t escape_end = anchor.origin + anchor.origin_size;
  if (offset < anchor.at + anchor.size) {
    return {anchor.origin, escape_end};
  }
  std::size_t origin = escape_end + (offset - anchor.at - anchor.size);
  for (std::uint64_t escapes = anchor.later_escapes; escapes != 0; escapes &= escapes - 1, ++origin) {
    const std::size_t start = escape_end + static_cast<std::size_t>(std::countr_zero(escapes));
    if (start >= origin) {
      return {origin, origin + (start == origin ? 2 : 1)};
    }
  }
  return {origin, origin + 1};
}

Span View::origin(Span span) const {
  return {origin_of_byte(span.begin).begin, origin_of_byte(span.end - 1).end};
}

bool View::splits_escape(std::size_t offset) const {
  const auto after = std::ranges::lower_bound(anchors_, offset, {}, &Anchor::origin);
  if (after == anchors_.begin()) {
    return false;
  }
  const Anchor& last = *std::prev(after);
  const std::size_t escape_end = last.origin + last.origin_size;
  const std::size_t distance = offset - 1 - escape_end; // Of the byte before; it may wrap round.
  return offset < escape_end || (distance < text::chunk_bytes && ((last.later_escapes >> distance) & 1U) != 0);
}

} // namespace annals::redact
