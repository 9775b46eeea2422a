// Decoding JSON into a View: every byte of a backlog passes here.
#include "redact/view.hpp"

#include "redact/escapes.hpp"
#include "text/chunks/escapes.hpp"

#include <algorithm>
#include <bit>

namespace annals::redact {

/// The reader holds its own copy of the view's state, which the compiler can keep in registers.
template <typename Chunk>
class View::JsonReader {
public:
  JsonReader(View& view, std::string_view json, std::span<const std::size_t> opaque)
      : view_(view), out_(view.buffer_.data()), json_(json), opaque_(opaque) {}

  void read(Span range) {
    at_ = range.begin;
    anchor({});
    while (at_ + text::chunk_bytes <= range.end) {
      read_chunk(&json_[at_], text::chunk_bytes);
    }
    while (at_ < range.end) {
      std::ranges::copy(json_.substr(at_, std::min(text::chunk_bytes, range.end - at_)), view_.tail_.begin());
      read_chunk(view_.tail_.data(), std::min(text::chunk_bytes, range.end - at_));
    }
    out_[size_++] = ';'; // No JSON punctuation, so that two ranges never read as neighbours.
  }

  /// Returns whether the strings were as JSON allows, and read as JSON says.
  bool finish() {
    view_.size_ = size_;
    view_.string_count_ = quotes_ / 2;
    beyond_ascii_.end = std::min(beyond_ascii_.end, size_);
    const bool is_mended = !beyond_ascii_.empty() && view_.mend_text(beyond_ascii_);
    return !is_mended && oddities_ == 0 && quotes_ % 2 == 0;
  }

private:
  /// Reads the `count` bytes at `in`, or as far as a rare escape or an opaque string.
  void read_chunk(const char* in, std::size_t count) {
    const Chunk chunk{in};
    const std::uint64_t quotes = chunk.equal('"') & text::bits_below(count);
    const std::uint64_t backslashes = chunk.equal('\\') & text::bits_below(count);
    if (const std::uint64_t unusual = chunk.below(' ') & text::bits_below(count); unusual != 0) [[unlikely]] {
      oddities_ |= unusual & ~chunk.below('\0'); // Control characters.
      note_beyond_ascii(count);
    }
    if (backslashes == 0) {
      read_plain(chunk, quotes, count);
      return;
    }
    const std::uint64_t starts = text::escape_starts(backslashes);
    const std::uint64_t rare = starts & ~(text::common_escapes(chunk, starts) & text::bits_below(count - 1));
    if (rare == 0) { // A separate branch, so that the next chunk is loaded before this chunk's length is known.
      read_common(chunk, quotes, starts, count);
      return;
    }
    const std::size_t rare_at = at_ + first_of(rare);
    const std::uint64_t before = text::bits_below(first_of(rare));
    read_common(chunk, quotes & before, starts & before, first_of(rare));
    if (at_ == rare_at) {
      read_rare_escapes();
    }
  }

  void read_plain(Chunk chunk, std::uint64_t quotes, std::size_t count) {
    chunk.copy_to(out_ + size_);
    const auto base = static_cast<std::uint32_t>(size_);
    size_ += count;
    at_ += count;
    if (quotes != 0) {
      quotes_ += Chunk::write_places(quotes, base, room_for_quotes());
      skip_opaque();
    }
  }

  void read_common(Chunk chunk, std::uint64_t quotes, std::uint64_t escapes, std::size_t count) {
    text::unescape(chunk, escapes, out_ + size_);
    anchor({}, escapes);
    const std::size_t base = size_;
    size_ += count - static_cast<std::size_t>(std::popcount(escapes));
    at_ += count;
    std::uint64_t outside_strings = (quotes_ % 2) - 1;
    if (quotes &= ~(escapes << 1U); quotes != 0) {
      for (std::uint32_t* place = room_for_quotes(); quotes != 0; quotes &= quotes - 1, ++quotes_) {
        const std::uint64_t up_to_quote = quotes ^ (quotes - 1);
        *place++ =
            static_cast<std::uint32_t>(base) + static_cast<std::uint32_t>(std::popcount(up_to_quote & ~escapes) - 1);
        outside_strings ^= ~up_to_quote;
      }
      skip_opaque();
    }
    oddities_ |= escapes & outside_strings;
  }

  void read_rare_escapes() {
    while (at_ < json_.size() && json_[at_] == '\\') {
      const Decoded escape = decode_backslash(json_.substr(at_), out_ + size_);
      oddities_ |= quotes_ % 2 == 1 && is_json_escape(json_.substr(at_, escape.origin_size)) ? 0U : 1U;
      note_beyond_ascii(escape.size);
      anchor(escape);
      at_ += std::max<std::size_t>(escape.origin_size, 1);
    }
  }

  /// The next `count` bytes of the text may not be ASCII.
  void note_beyond_ascii(std::size_t count) {
    beyond_ascii_ = {std::min(beyond_ascii_.begin, size_), std::max(beyond_ascii_.end, size_ + count)};
  }

  /// What `decode_backslash` takes in four bytes is CRLF, or not JSON.
  static bool is_json_escape(std::string_view escape) {
    return !escape.empty() && escape.size() != 4 && escape != "\\'";
  }

  static std::size_t first_of(std::uint64_t bits) { return static_cast<std::size_t>(std::countr_zero(bits)); }

  /// If an opaque string has begun, takes back what was read after its opening quote, and goes to its closing one.
  void skip_opaque() {
    if (opaque_.empty() || quotes_ <= 2 * opaque_.front()) [[likely]] {
      return;
    }
    quotes_ = (2 * opaque_.front()) + 1;
    opaque_ = opaque_.subspan(1);
    const std::size_t inside = view_.quotes_[quotes_ - 1] + std::size_t{1};
    at_ = json_.find('"', view_.origin_of_byte(inside - 1).end);
    while ((at_ - json_.find_last_not_of('\\', at_ - 1)) % 2 == 0) { // An odd run of backslashes escapes the quote.
      at_ = json_.find('"', at_ + 1);
    }
    size_ = inside;
    anchor({});
  }

  void anchor(Decoded escape, std::uint64_t later_escapes = 0) {
    view_.anchors_.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(at_),
                              static_cast<std::uint8_t>(escape.size), static_cast<std::uint8_t>(escape.origin_size),
                              later_escapes});
    size_ += escape.size;
  }

  std::uint32_t* room_for_quotes() {
    if (quotes_ + (2 * text::chunk_bytes) > view_.quotes_.size()) [[unlikely]] {
      make_room_for_quotes(view_.quotes_);
    }
    return &view_.quotes_[quotes_];
  }

  [[gnu::noinline]] static void make_room_for_quotes(std::vector<std::uint32_t>& quotes) {
    quotes.resize(quotes.size() + (64 * text::chunk_bytes));
  }

  View& view_;
  char* out_;
  std::string_view json_;
  std::span<const std::size_t> opaque_;
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  std::size_t quotes_ = 0;
  std::uint64_t oddities_ = 0;
  Span beyond_ascii_{std::string_view::npos, 0}; ///< Outside it, the text needs no check for UTF-8.
};

bool View::read_json(std::string_view json, std::span<const Span> ranges, std::span<const std::size_t> opaque) {
  reset(json.size() + ranges.size(), true);
  return text::with_chunks([&]<typename Chunk>() {
    JsonReader<Chunk> reader(*this, json, opaque);
    for (const Span range : ranges) {
      reader.read(range);
    }
    return reader.finish();
  });
}

} // namespace annals::redact
