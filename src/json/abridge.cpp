#include "json/abridge.hpp"

#include "text/chunks/escapes.hpp"
#include "text/text.hpp"
#include "json/json.hpp"

#include <bit>

namespace annals::json {
namespace {

static_assert(text::chunk_bytes <= padding);
/// Abridging a shorter line seldom pays.
constexpr std::size_t min_line_bytes = 1500;
constexpr std::size_t min_string_bytes = 2 * abridged_string_bytes;

/// The quotes and NULs of one chunk, escaped quotes aside.
template <typename Chunk>
std::uint64_t stops_in(Chunk chunk, bool& escapes_next) {
  const std::uint64_t first = escapes_next ? 1 : 0;
  const std::uint64_t starts = text::escape_starts(chunk.equal('\\') & ~first);
  escapes_next = (starts >> (text::chunk_bytes - 1)) != 0;
  return chunk.equal('"', '\0') & ~((starts << 1U) | first);
}

/// The last offset up to `at` that splits neither a character nor an escape; 0 if none is near.
std::size_t cut_near(std::string_view line, std::size_t at) {
  constexpr std::size_t longest_escape = 6; // Each half of a surrogate pair has its own backslash.
  for (const std::size_t lowest = at - text::chunk_bytes; at > lowest; --at) {
    if (!text::continues_character(line[at]) &&
        !text::contains(line.substr(at - longest_escape, longest_escape), "\\")) {
      return at;
    }
  }
  return 0;
}

template <typename Chunk>
std::string_view abridged_by(std::string_view line, std::string& buffer) {
  buffer.clear();
  std::size_t copied = 0;
  std::size_t after_stop = 0;
  std::uint64_t parity = 0; // Has an odd number of bits set while inside a string.
  bool escapes_next = false;
  for (std::size_t at = 0; at < line.size(); at += text::chunk_bytes) {
    const std::uint64_t stops = stops_in(Chunk{&line[at]}, escapes_next);
    if (stops == 0) {
      continue;
    }
    const std::size_t stop = at + static_cast<std::size_t>(std::countr_zero(stops));
    if (stop - after_stop >= min_string_bytes && stop < line.size() && __builtin_parityll(parity) != 0) {
      if (const std::size_t cut = cut_near(line, after_stop + abridged_string_bytes + text::chunk_bytes)) {
        buffer += line.substr(copied, cut - copied);
        copied = stop;
      }
    }
    parity ^= stops;
    after_stop = at + text::chunk_bytes - static_cast<std::size_t>(std::countl_zero(stops));
  }
  if (copied == 0) {
    return line;
  }
  buffer += line.substr(copied);
  buffer.reserve(buffer.size() + padding);
  return buffer;
}

} // namespace

std::string_view abridged(std::string_view line, std::string& buffer) {
  return line.size() < min_line_bytes
             ? line
             : text::with_chunks([&]<typename Chunk>() { return abridged_by<Chunk>(line, buffer); });
}

} // namespace annals::json
