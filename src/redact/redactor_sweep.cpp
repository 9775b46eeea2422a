// The sweep: masking learned values in text that is already redacted.
#include "redact/redactor.hpp"

#include "os/system.hpp"
#include "redact/encoded_text.hpp"
#include "text/chunks/planes.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace annals::redact {
namespace {

/// Appends the offsets of escapes that could hide part of a window. Escaped quotes, backslashes and white space are
/// left out, since no window holds those bytes.
void find_rare_escapes(const text::PlaneBatch& batch, std::vector<std::uint32_t>& places) {
  const auto escapes = [](text::PlaneBatch::Bits bits) {
    const std::uint64_t rare = bits.equal<'u'>() | bits.equal<'x'>() | bits.within<'/', '0'>();
    return std::array{(bits.equal<'\\'>() & (rare >> 1U)) | (bits.equal<'%'>() & (bits.within<'0', '7'>() >> 1U)) |
                      bits.equal<'\x1B'>()};
  };
  text::with_chunks([&]<typename>() {
    batch.where(escapes, [&](std::size_t at, std::array<std::uint64_t, 1> found) {
      for (std::uint64_t bits = found[0] & text::bits_below(batch.text().size() - at); bits != 0; bits &= bits - 1) {
        places.push_back(static_cast<std::uint32_t>(at) + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    });
  });
}

/// Fills `places` with sorted offsets in `raw`, at least one in each line where a Scanner could find a learned value:
/// at a window, an encoded run, or an escape that could stand inside either. Decodes nothing. `raw` has View::padding.
void probe_for_learned(std::string_view raw, const LearnedValues& learned, std::vector<std::uint32_t>& places) {
  places.clear();
  learned.find_windows(raw, places);
  for (text::PlaneBatch batch(raw); batch.next();) {
    find_encoded(batch, places);
    find_rare_escapes(batch, places);
  }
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
      result.text_.reserve(block.size() + (block.size() / 8));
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
