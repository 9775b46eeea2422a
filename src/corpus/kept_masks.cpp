#include "corpus/kept_masks.hpp"

#include "io/text.hpp"
#include "redact/mask.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

namespace annals::corpus {
namespace {

/// Where a line is lost, a value is found by trying its tag on every stretch of up to so many words and bytes.
constexpr std::size_t max_words_tried = 12;
constexpr std::size_t max_bytes_tried = 128;
/// A line with less than this around its masks fits too many others.
constexpr std::size_t min_unmasked_bytes = 4;

std::string_view bare_line(std::string_view line) {
  line = io::without_bom(line);
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

bool ends_in_mask(std::string_view line) {
  const std::size_t last = line.rfind(redact::mask_opening);
  return last != npos && redact::mask_length(line.substr(last)) == line.size() - last;
}

} // namespace

KeptMasks::KeptMasks(std::unique_ptr<store::RecordBody> body, const io::Hmac& key, Proof proof, bool is_stale)
    : body_(std::move(body)), lines_(*body_), key_(key), proof_(proof) {
  try {
    for (const auto& [kind, tags] : body_->record().masks()) {
      for (const auto& [tag, count] : tags) {
        if (is_stale || kind == "secret-file") {
          kinds_.emplace(tag, kind);
        }
      }
    }
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): without its list of masks, the lines that are left must do
  }
  advance();
}

void KeptMasks::advance() {
  stored_ = lines_.next_line();
}

bool KeptMasks::is_proven(const PlacedMask& mask, std::string_view source) const {
  std::string_view value = mask.span.in(source);
  value = mask.text.starts_with('"') && value.size() >= 2 && value.front() == '"' ? value.substr(1, value.size() - 2)
                                                                                  : value;
  return io::contains(mask.text, ":" + redact::tag_of(key_, value) + "]");
}

/// Nothing if `source` is not the line that the record has next.
std::optional<std::vector<PlacedMask>> KeptMasks::masks_for(std::string_view source, std::string_view redacted) {
  if (follows_mask_ && !stored_.empty() && proof_ == Proof::digest && source.ends_with(bare_line(stored_)) &&
      bare_line(stored_) != redacted) {
    const redact::Span hidden{0, source.size() - bare_line(stored_).size()};
    follows_mask_ = hidden.size() == source.size();
    return hidden.empty() ? std::vector<PlacedMask>() : std::vector<PlacedMask>{{hidden, ""}};
  }
  // A damaged frame reads as blank lines.
  while (!stored_.empty() && io::is_blank_line(stored_) && !io::is_blank_line(redacted)) {
    advance();
  }
  const std::string_view stored = bare_line(stored_);
  if (stored_.empty() || stored == redacted) {
    follows_mask_ = stored.empty() ? follows_mask_ : ends_in_mask(stored);
    return stored_.empty() ? std::nullopt : std::optional(std::vector<PlacedMask>());
  }
  auto masks = place_masks({stored, body_->info().is_from_abcd(), !stored_.ends_with('\n')}, source);
  if (!masks) {
    return masks;
  }
  follows_mask_ = ends_in_mask(stored);
  std::size_t unmasked = stored.size();
  for (const PlacedMask& mask : *masks) {
    unmasked -= mask.text.size();
  }
  if (proof_ == Proof::tags || (proof_ == Proof::none && unmasked < min_unmasked_bytes)) {
    std::erase_if(*masks, [&](const PlacedMask& mask) { return !is_proven(mask, source); });
  }
  return masks;
}

std::vector<PlacedMask> KeptMasks::masks_by_tag(std::string_view source) const {
  std::vector<PlacedMask> masks;
  const auto is_inside_word = [source](std::size_t at) {
    return at > 0 && at < source.size() && io::is_alnum(source[at - 1]) && io::is_alnum(source[at]) &&
           (at < 2 || source[at - 2] != '\\');
  };
  for (std::size_t begin = 0; begin < source.size(); ++begin) {
    if (is_inside_word(begin) || io::is_space(source[begin]) || (begin > 0 && source[begin - 1] == '\\')) {
      continue;
    }
    const std::string_view reach = io::before(io::before(source.substr(begin, max_bytes_tried), "\""), "\\");
    for (std::size_t size = 1, words = 0; size <= reach.size() && words < max_words_tried; ++size) {
      if (is_inside_word(begin + size) || io::is_space(reach[size - 1])) {
        continue;
      }
      ++words;
      const auto found = kinds_.find(redact::tag_of(key_, reach.substr(0, size)));
      if (found != kinds_.end()) {
        const bool is_number = source.substr(0, begin).ends_with("\":") && io::is_digit(reach.front());
        masks.push_back({{begin, begin + size},
                         fmt::format("{0}{1}{2}:{3}]{0}", is_number ? "\"" : "", redact::mask_opening, found->second,
                                     found->first)});
        begin += size - 1;
        break;
      }
    }
  }
  return masks;
}

std::string KeptMasks::apply(std::string_view source, std::string_view redacted, std::string& kept) {
  std::string result;
  while (!source.empty()) {
    const std::string_view source_line = io::take_line(source);
    const std::string_view line = io::take_line(redacted);
    const std::string_view bare = bare_line(source_line);
    std::optional<std::vector<PlacedMask>> older = masks_for(bare, bare_line(line));
    ++source_lines_;
    if (older) {
      advance();
    } else if (!kinds_.empty() && !body_->damage().empty() && source_lines_ <= body_->info().lines) {
      older = masks_by_tag(bare);
    }
    // A line that today's rules have emptied, as part of a longer mask, has nothing left to hide.
    const auto masks = older && !older->empty() ? place_masks({bare_line(line)}, bare) : std::nullopt;
    if (!masks) {
      result += line;
      continue;
    }
    const auto begin = static_cast<std::size_t>(bare.begin() - source_line.begin());
    result.append(source_line.substr(0, begin)).append(with_masks(bare, *masks, std::move(*older), kept));
    result += source_line.substr(begin + bare.size());
  }
  return result;
}

} // namespace annals::corpus
