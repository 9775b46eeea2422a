#include "redact/learned_values.hpp"

#include "redact/mask.hpp"
#include "redact/randomness.hpp"
#include "text/text.hpp"

#include <mutex>

namespace annals::redact {
namespace {

constexpr std::size_t min_learned_bytes = window_bytes + min_windows - 1;
constexpr std::size_t max_learned_bytes = 4096;
/// How many offsets are tried for a value's first window: enough to get past any vendor's prefix.
constexpr std::size_t windows_tried = 48;

template <typename Number>
Number number_in(std::string_view hash) {
  Number number = 0;
  for (const char byte : hash.substr(0, sizeof number)) {
    number = (number << 8U) | static_cast<unsigned char>(byte);
  }
  return number;
}

std::uint64_t index_key(const LearnedValue& value) {
  return number_in<std::uint64_t>({value.hash.data(), value.hash.size()});
}

std::uint64_t head_key(std::uint32_t last_window_hash, std::uint32_t head_hash) {
  return (std::uint64_t{last_window_hash} << 32U) | head_hash;
}

/// Where the unique part of a value begins. The fields before the last may be shared with other values, or be no
/// secret: a JWT's claims, a hash's parameters, an account's id.
std::size_t unique_part_of(std::string_view value) {
  const std::size_t last_field = value.find_last_of(".:$") + 1;
  return value.size() - last_field >= 16 ? last_field : 0;
}

/// The span that the windows of `value` cover: the first that looks random, or else the first that is usable. Empty if
/// none is usable.
Span windows_of(std::string_view value) {
  const std::size_t first = unique_part_of(value);
  for (const std::size_t size : {window_bytes + max_windows - 1, min_learned_bytes}) {
    Span chosen;
    for (Span span{first, first + size}; span.begin < first + windows_tried && span.end <= value.size();
         span = span.shifted(1)) {
      // A sweep looks for windows in raw JSON, where these bytes may be escaped.
      if (span.in(value).find_first_of("\"'\\") == npos) {
        if (looks_generated(span.in(value))) {
          return span;
        }
        chosen = chosen.empty() ? span : chosen;
      }
    }
    if (!chosen.empty()) {
      return chosen;
    }
  }
  return {};
}

std::uint64_t head_key(const LearnedValue& value) {
  return head_key(value.gates.at(value.windows - 1U), value.head_hash);
}

} // namespace

std::string LearnedValue::tag() const {
  return text::to_hex({tag_bytes.data(), tag_bytes.size()});
}

LearnedValues::LearnedValues(const hash::Hmac& key) : key_(key), filter_(key.digest("gate")) {}

std::uint32_t LearnedValues::head_hash_of(std::string_view head) const {
  return number_in<std::uint32_t>(key_.digest(std::string("head ").append(head)));
}

std::optional<LearnedValue> LearnedValues::describe(std::string_view value) const {
  const Span windows = value.size() <= max_learned_bytes ? windows_of(value) : Span{};
  if (windows.empty()) {
    return std::nullopt;
  }
  LearnedValue described{.head_hash = head_hash_of(value.substr(0, windows.end)),
                         .length = static_cast<std::uint16_t>(value.size()),
                         .window_at = static_cast<std::uint16_t>(windows.begin),
                         .windows = static_cast<std::uint8_t>(windows.size() - window_bytes + 1)};
  for (std::size_t index = 0; index < described.windows; ++index) {
    described.gates.at(index) = filter_.hash_of(value.substr(windows.begin + index));
  }
  hash_for_tag(key_, value).copy(described.hash.data(), described.hash.size(), described.tag_bytes.size());
  return described;
}

bool LearnedValues::learn(std::string_view value, std::string_view tagged_as, bool is_cut) {
  const bool is_fit =
      !frozen_ && value.size() >= min_learned_bytes && value.size() <= max_learned_bytes && is_unmistakable(value);
  std::optional<LearnedValue> described = is_fit ? describe(value) : std::nullopt;
  if (!described) {
    return false;
  }
  hash_for_tag(key_, tagged_as).copy(described->tag_bytes.data(), described->tag_bytes.size());
  described->is_cut = is_cut;
  return add(*described, value.substr(described->window_at, window_bytes + described->windows - 1));
}

bool LearnedValues::add(const LearnedValue& value, std::string_view windows) {
  const std::scoped_lock guard(mutex_);
  if (!(value.is_cut ? cut_values_ : whole_values_).emplace(index_key(value), values_.size()).second) {
    return false;
  }
  values_.push_back(value);
  if (!value.is_cut) {
    std::size_t& longest = longest_by_head_.emplace(head_key(value), values_.size() - 1).first->second;
    if (std::tie(values_[longest].length, values_[longest].hash) < std::tie(value.length, value.hash)) {
      longest = values_.size() - 1;
    }
    const std::span hashes = std::span(value.gates).first(value.windows);
    Layout layout{value.length, static_cast<std::uint16_t>(value.window_at + window_bytes + hashes.size() - 1),
                  value.window_at};
    for (const std::uint32_t hash : hashes) {
      std::vector<Layout>& layouts = layouts_[hash];
      if (const auto place = std::ranges::lower_bound(layouts, layout, std::greater());
          place == layouts.end() || *place != layout) {
        layouts.insert(place, layout);
      }
      ++layout.window_at;
    }
    filter_.add(hashes, windows);
  }
  size_ = values_.size();
  return true;
}

std::vector<LearnedValue> LearnedValues::from(std::size_t index) const {
  const std::shared_lock guard(mutex_);
  return {values_.begin() + static_cast<std::ptrdiff_t>(index), values_.end()};
}

const LearnedValue* LearnedValues::whole_value(std::string_view value) const {
  const std::string hash = hash_for_tag(key_, value).substr(sizeof LearnedValue::tag_bytes, sizeof LearnedValue::hash);
  const auto known = whole_values_.find(number_in<std::uint64_t>(hash));
  return known != whole_values_.end() && std::ranges::equal(values_[known->second].hash, hash) ? &values_[known->second]
                                                                                               : nullptr;
}

const LearnedValue* LearnedValues::longest_with_head(std::uint32_t last_window_hash, std::uint32_t head_hash) const {
  const auto found = longest_by_head_.find(head_key(last_window_hash, head_hash));
  return found == longest_by_head_.end() ? nullptr : &values_[found->second];
}

std::string LearnedValues::tag_of_whole(std::string_view beginning) const {
  const std::optional<LearnedValue> cut = describe(beginning);
  const std::shared_lock guard(mutex_);
  const LearnedValue* whole = cut ? longest_with_head(cut->gates.at(cut->windows - 1U), cut->head_hash) : nullptr;
  return whole != nullptr && whole->length > beginning.size() ? whole->tag() : "";
}

std::map<std::string, std::string, std::less<>> LearnedValues::tags_of_wholes() const {
  const std::shared_lock guard(mutex_);
  std::map<std::string, std::string, std::less<>> tags;
  for (const auto& [key, index] : cut_values_) {
    const LearnedValue& cut = values_[index];
    if (const LearnedValue* whole = longest_with_head(cut.gates.at(cut.windows - 1U), cut.head_hash);
        whole != nullptr && whole->length > cut.length && !whole_values_.contains(key)) {
      tags.emplace(cut.tag(), whole->tag());
    }
  }
  return tags;
}

} // namespace annals::redact
