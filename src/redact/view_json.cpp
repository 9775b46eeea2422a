// Decoding JSON into a View: every byte of a backlog passes here.
#include "redact/view.hpp"

#include "io/chunks.hpp"
#include "redact/escapes.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace annals::redact {

/// Copies a chunk first and looks afterwards, since most of it is kept. It holds its own copy of the view's state,
/// which the compiler can keep in registers.
template <typename Chunk>
class View::JsonReader {
public:
  JsonReader(View& view, std::string_view json, std::span<const std::size_t> opaque)
      : view_(view), out_(view.buffer_.data()), json_(json), opaque_(opaque) {}

  void read(Span range) {
    at_ = range.begin;
    anchor(at_, {});
    while (at_ + io::chunk_bytes <= range.end && at_ + (2 * io::chunk_bytes) <= json_.size()) {
      read_chunk(&json_[at_], io::chunk_bytes);
    }
    while (at_ < range.end) {
      std::ranges::copy(json_.substr(at_, std::min(io::chunk_bytes, range.end - at_)), view_.tail_.begin());
      read_chunk(view_.tail_.data(), std::min(io::chunk_bytes, range.end - at_));
    }
    out_[size_++] = ';'; // No JSON punctuation, so that two ranges never read as neighbours.
  }

  void finish() {
    view_.size_ = size_;
    view_.strings_.resize(quotes_ / 2);
    const std::uint32_t* quote = view_.quotes_.data();
    for (Scope& string : view_.strings_) {
      string = {quote[0] + 1, quote[1]};
      quote += 2;
    }
  }

private:
  /// Two chunks can be read at `in`.
  void read_chunk(const char* in, std::size_t count) {
    const std::size_t begin = at_;
    std::uint64_t quotes = Chunk{in}.equal('"') & io::bits_below(count);
    std::uint64_t backslashes = Chunk{in}.equal('\\') & io::bits_below(count);
    if (quotes_ + (2 * io::chunk_bytes) > view_.quotes_.size()) {
      make_room_for_quotes(view_.quotes_);
    }
    Chunk{in}.copy_to(out_ + size_);
    while (backslashes != 0) {
      const auto next = static_cast<std::size_t>(std::countr_zero(backslashes));
      if (!pass(quotes & io::bits_below(next), begin, begin + next)) {
        return;
      }
      const Decoded escape = decode_backslash(json_.substr(at_), out_ + size_);
      anchor(at_, escape);
      at_ += escape.origin_size;
      if (at_ - begin >= count) {
        return;
      }
      Chunk{in + (at_ - begin)}.copy_to(out_ + size_);
      quotes &= ~io::bits_below(at_ - begin);
      backslashes &= ~io::bits_below(at_ - begin);
    }
    pass(quotes, begin, begin + count);
  }

  /// Goes on to `end`, over bytes that are copied already and have `quotes`, counted from `begin`. Returns false if it
  /// has skipped an opaque string instead.
  bool pass(std::uint64_t quotes, std::size_t begin, std::size_t end) {
    if (quotes != 0) {
      note_quotes(quotes, size_ - (at_ - begin));
      if (!opaque_.empty() && quotes_ > 2 * opaque_.front()) {
        skip_opaque();
        return false;
      }
    }
    size_ += end - at_;
    at_ = end;
    return true;
  }

  /// Writes eight at a time, needed or not, which is quicker than a branch that cannot be foreseen.
  void note_quotes(std::uint64_t bits, std::size_t base) {
    std::uint32_t* slot = view_.quotes_.data() + quotes_;
    quotes_ += static_cast<std::size_t>(std::popcount(bits));
    while (bits != 0) {
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i, bits &= bits - 1) {
        *slot++ = static_cast<std::uint32_t>(base) + static_cast<std::uint32_t>(std::countr_zero(bits));
      }
    }
  }

  void skip_opaque() {
    quotes_ = (2 * opaque_.front()) + 1;
    opaque_ = opaque_.subspan(1);
    const std::size_t inside = view_.quotes_[quotes_ - 1] + std::size_t{1};
    at_ = json_.find('"', at_ + (inside - size_));
    size_ = inside;
    anchor(at_, {});
  }

  void anchor(std::size_t origin, Decoded escape) {
    view_.anchors_.push_back({static_cast<std::uint32_t>(size_), static_cast<std::uint32_t>(origin),
                              static_cast<std::uint8_t>(escape.size), static_cast<std::uint8_t>(escape.origin_size)});
    size_ += escape.size;
  }

  [[gnu::noinline]] static void make_room_for_quotes(std::vector<std::uint32_t>& quotes) {
    quotes.resize(quotes.size() + (64 * io::chunk_bytes));
  }

  View& view_;
  char* out_;
  std::string_view json_;
  std::span<const std::size_t> opaque_;
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  std::size_t quotes_ = 0;
};

void View::read_json(std::string_view json, std::span<const Span> ranges, std::span<const std::size_t> opaque,
                     bool is_utf8) {
  reset(json.size() + ranges.size(), true);
  io::with_chunks([&]<typename Chunk>() {
    JsonReader<Chunk> reader(*this, json, opaque);
    for (const Span range : ranges) {
      reader.read(range);
    }
    reader.finish();
  });
  if (!is_utf8) {
    mend_text();
  }
}

} // namespace annals::redact
