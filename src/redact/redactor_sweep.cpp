// The sweep: masking learned values in text that is already redacted.
#include "redact/redactor.hpp"

#include "os/system.hpp"
#include "redact/encoded_text.hpp"
#include "text/chunks.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace annals::redact {
namespace {

/// Appends the offsets of escapes that could hide part of a window. Escaped quotes, backslashes and white space are
/// left out, since no window holds those bytes.
void find_rare_escapes(std::string_view raw, std::vector<std::uint32_t>& places) {
  constexpr std::size_t stride = text::chunk_bytes - 1;
  text::with_chunks([&, raw]<typename Chunk>() {
    for (std::size_t at = 0; at < raw.size(); at += stride) {
      const Chunk chunk{raw.data() + at};
      const std::uint64_t rare = chunk.equal('u') | chunk.equal('x') | chunk.within('/', '0');
      const std::uint64_t escapes = (chunk.equal('\\') & (rare >> 1U)) |
                                    (chunk.equal('%') & (chunk.within('0', '7') >> 1U)) | chunk.equal('\x1B');
      for (std::uint64_t bits = escapes & text::bits_below(std::min(stride, raw.size() - at)); bits != 0;
           bits &= bits - 1) {
        places.push_back(static_cast<std::uint32_t>(at) + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    }
  });
}

/// Fills `places` with sorted offsets in `raw`, at least one in each line where a Scanner could find a learned value:
/// at a window, an encoded run, or an escape that could stand inside either. Decodes nothing. `raw` has View::padding.
void probe_for_learned(std::string_view raw, const LearnedValues& learned, std::vector<std::uint32_t>& places) {
  places.clear();
  learned.find_windows(raw, places);
  find_encoded(raw, places);
  find_rare_escapes(raw, places);
  std::ranges::sort(places);
}

} // namespace

std::optional<Redacted> Redactor::sweep(std::string_view block, Input input, const Listener& listener,
                                        const std::function<Redactor*()>& with_rules) {
  listener_ = &listener;
  probe_for_learned(block, *learned_, places_);
  Redacted result;
  std::size_t copied = 0;
  std::size_t looked_at = 0;
  std::string masked;
  const auto add_changed = [&](std::string_view lines) {
    if (Redactor* other = with_rules ? with_rules() : nullptr; other != nullptr) {
      other->listener_ = &listener;
      other->redact_block(lines, input, false, result.text_);
    } else {
      result.text_ += lines;
    }
  };
  for (const std::size_t place : places_) {
    if (place < looked_at) {
      continue;
    }
    const std::size_t begin = os::last_newline(block.substr(0, place)) + 1;
    std::string_view rest = block.substr(begin);
    const std::string_view line = text::take_line(rest);
    looked_at = begin + line.size();
    masked.clear();
    const json::Json entry = entries_.read(line, true);
    if (!entry) { // A value in a damaged line may continue in the neighbouring lines.
      redact_block(std::exchange(result.text_, {}).append(block.substr(copied)), input, false, masked);
      if (masked == block) {
        return std::nullopt;
      }
      add_changed(masked);
      return result;
    }
    redact_unit(line, entry, masked);
    if (masked != line) {
      result.text_.append(Span{copied, begin}.in(block));
      add_changed(masked);
      copied = looked_at;
    }
  }
  if (copied == 0) {
    return std::nullopt;
  }
  result.text_ += block.substr(copied);
  return result;
}

} // namespace annals::redact
