#include "redact/learned_values.hpp"

#include "io/text.hpp"
#include "redact/line_breaks.hpp"
#include "redact/mask.hpp"
#include "redact/randomness.hpp"

#include <mutex>

namespace annals::redact {
namespace {

constexpr std::size_t max_learned_bytes = 4096;
/// A window is looked for among so many, which gets past any vendor's prefix.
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

std::uint64_t head_key(std::uint32_t gate, std::uint32_t head_hash) {
  return (std::uint64_t{gate} << 32U) | head_hash;
}

/// The first window that is random, and so is not shared with other values; else the first of any kind, or `npos`.
std::size_t window_of(std::string_view value) {
  // JWTs share their header and much of their claims.
  const std::size_t first = value.starts_with("eyJ") ? value.rfind('.') + 1 : 0;
  std::size_t chosen = npos;
  for (std::size_t at = first; at < first + windows_tried && at + window_bytes <= value.size(); ++at) {
    if (const std::string_view window = value.substr(at, window_bytes); is_window(window)) {
      if (looks_generated(window)) {
        return at;
      }
      chosen = std::min(chosen, at);
    }
  }
  return chosen;
}

/// Where what may be part of a value ends, at `limit` or before.
std::size_t end_of_word(std::string_view text, std::size_t at, std::size_t limit) {
  limit = std::min(limit, text.size());
  while (at < limit && !io::is_space(text[at]) && !io::is_one_of(text[at], "\"'`\\") &&
         !opens_with_truncation_mark(text.substr(at)) && !text.substr(at).starts_with(mask_opening)) {
    ++at;
  }
  return at;
}

} // namespace

std::string LearnedValue::tag() const {
  return io::to_hex({hash.data(), tag_digits / 2});
}

LearnedValues::LearnedValues(const io::Hmac& key) : key_(key), gate_(key.digest("gate")) {}

std::uint32_t LearnedValues::head_hash_of(std::string_view head) const {
  return number_in<std::uint32_t>(key_.digest(std::string("head ").append(head)));
}

std::optional<LearnedValue> LearnedValues::describe(std::string_view value) const {
  const std::size_t window = value.size() <= max_learned_bytes ? window_of(value) : npos;
  if (window == npos) {
    return std::nullopt;
  }
  LearnedValue described{.gate = gate_.hash_of(&value[window]),
                         .head_hash = head_hash_of(value.substr(0, window + window_bytes)),
                         .length = static_cast<std::uint16_t>(value.size()),
                         .window_at = static_cast<std::uint16_t>(window)};
  hash_for_tag(key_, value).copy(described.hash.data(), described.hash.size());
  return described;
}

bool LearnedValues::learn(std::string_view value, bool is_cut) {
  if (frozen_ || value.size() < window_bytes || value.size() > max_learned_bytes || !is_unmistakable(value)) {
    return false;
  }
  std::optional<LearnedValue> described = describe(value);
  if (described) {
    described->is_cut = is_cut;
  }
  return described && add(*described);
}

bool LearnedValues::add(const LearnedValue& value) {
  const std::scoped_lock guard(mutex_);
  if (!(value.is_cut ? cuts_ : wholes_).emplace(index_key(value), values_.size()).second) {
    return false;
  }
  values_.push_back(value);
  if (!value.is_cut) {
    std::size_t& longest = longest_.emplace(head_key(value.gate, value.head_hash), values_.size() - 1).first->second;
    if (std::tie(values_[longest].length, values_[longest].hash) < std::tie(value.length, value.hash)) {
      longest = values_.size() - 1;
    }
    std::vector<Layout>& layouts = layouts_[value.gate];
    const Layout layout{value.length, value.window_at};
    if (const auto place = std::ranges::lower_bound(layouts, layout, std::greater());
        place == layouts.end() || *place != layout) {
      layouts.insert(place, layout);
    }
    gate_.open_for(value.gate);
  }
  size_ = values_.size();
  return true;
}

std::vector<LearnedValue> LearnedValues::from(std::size_t index) const {
  const std::shared_lock guard(mutex_);
  return {values_.begin() + static_cast<std::ptrdiff_t>(index), values_.end()};
}

void LearnedValues::find_windows(std::string_view text, std::vector<std::uint32_t>& places) const {
  const auto first = static_cast<std::ptrdiff_t>(places.size());
  if (size_ > 0) {
    gate_.find(text, places);
  }
  if (std::ssize(places) > first) {
    const std::shared_lock guard(mutex_);
    const auto is_chance = [&](std::uint32_t place) { return !layouts_.contains(gate_.hash_of(&text[place])); };
    places.erase(std::remove_if(places.begin() + first, places.end(), is_chance), places.end());
  }
}

const LearnedValue* LearnedValues::longest_with_head(std::uint32_t gate, std::uint32_t head_hash) const {
  const auto found = longest_.find(head_key(gate, head_hash));
  return found == longest_.end() ? nullptr : &values_[found->second];
}

std::optional<Occurrence> LearnedValues::whole_at(std::string_view scope, std::size_t begin, std::size_t length) const {
  Occurrence found;
  std::string value;
  for (std::size_t at = begin; value.size() < length;) {
    // No value holds white space, so that is where it must have been wrapped. A quote or backslash may precede it.
    const std::string_view rest = scope.substr(at, length - value.size());
    std::size_t size = std::min(rest.find_first_of(" \t\n"), rest.size());
    std::size_t next = at + size;
    for (std::size_t back = std::min<std::size_t>(size, 3) + 1; size < rest.size() && back-- > 0;) {
      if (const LineBreak gap = line_break_at(scope, at + size - back); gap.resumes_at > at + size) {
        next = gap.resumes_at;
        size -= back;
        break;
      }
    }
    if (size == 0) {
      return std::nullopt;
    }
    found.pieces.push_back({at, at + size});
    value += rest.substr(0, size);
    at = next;
  }
  const std::string hash = hash_for_tag(key_, value);
  const auto known = wholes_.find(number_in<std::uint64_t>(hash));
  if (known == wholes_.end() ||
      !std::ranges::equal(values_[known->second].hash, hash.substr(0, sizeof LearnedValue::hash))) {
    return std::nullopt;
  }
  found.tag = values_[known->second].tag();
  // What was learned may itself have been cut short, without a mark to say so.
  Span& last = found.pieces.back();
  if (const Span more = token_run(scope, last.end, max_learned_bytes);
      more.size() >= 6 && io::is_alnum(scope[last.end]) && looks_generated(more.in(scope))) {
    last.end = more.end;
  }
  return found;
}

std::optional<Occurrence> LearnedValues::cut_at(std::string_view scope, std::size_t window, std::size_t begin) const {
  const Span head{begin, window + window_bytes};
  const LearnedValue* whole = longest_with_head(gate_.hash_of(&scope[window]), head_hash_of(head.in(scope)));
  if (whole == nullptr) {
    return std::nullopt;
  }
  Span shown{begin, end_of_word(scope, head.end, begin + whole->length)};
  // Only the head can be checked. As long a word is another value, and a head made of words may be those words.
  const bool has_mark = opens_with_truncation_mark(scope.substr(shown.end));
  if (shown.size() >= whole->length || (!has_mark && !looks_generated(scope.substr(window, window_bytes)))) {
    return std::nullopt;
  }
  while (!has_mark && shown.end > head.end && io::is_one_of(scope[shown.end - 1], ".,;:)]}>")) {
    --shown.end;
  }
  return Occurrence{{shown}, whole->tag()};
}

std::optional<Occurrence> LearnedValues::at(std::string_view scope, std::size_t window) const {
  const std::shared_lock guard(mutex_);
  const auto layouts =
      window + window_bytes <= scope.size() ? layouts_.find(gate_.hash_of(&scope[window])) : layouts_.end();
  if (layouts == layouts_.end()) {
    return std::nullopt;
  }
  std::optional<Occurrence> found;
  for (const Layout layout : layouts->second) {
    if (!found && layout.window_at <= window) {
      found = whole_at(scope, window - layout.window_at, layout.length);
    }
  }
  for (const Layout layout : layouts->second) {
    if (!found && layout.window_at <= window) {
      found = cut_at(scope, window, window - layout.window_at);
    }
  }
  return found;
}

std::string LearnedValues::tag_of_whole(std::string_view head) const {
  const std::optional<LearnedValue> cut = describe(head);
  const std::shared_lock guard(mutex_);
  const LearnedValue* whole = cut ? longest_with_head(cut->gate, cut->head_hash) : nullptr;
  return whole != nullptr && whole->length > head.size() ? whole->tag() : "";
}

std::map<std::string, std::string, std::less<>> LearnedValues::tags_of_wholes() const {
  const std::shared_lock guard(mutex_);
  std::map<std::string, std::string, std::less<>> tags;
  for (const auto& [key, index] : cuts_) {
    const LearnedValue& cut = values_[index];
    if (const LearnedValue* whole = longest_with_head(cut.gate, cut.head_hash);
        whole != nullptr && whole->length > cut.length && !wholes_.contains(key)) {
      tags.emplace(cut.tag(), whole->tag());
    }
  }
  return tags;
}

} // namespace annals::redact
