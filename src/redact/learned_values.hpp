// Credentials that have been masked once, known by keyed hashes alone.
#pragma once

#include "hash/digest.hpp"
#include "redact/view.hpp"
#include "redact/window_filter.hpp"

#include <map>
#include <optional>
#include <shared_mutex>
#include <unordered_map>

namespace annals::redact {

/// All that is kept of a value. The head is the value up to the end of its windows. The head has one hash, not one for
/// each length, since a series of hashes would give the value away a character at a time.
struct LearnedValue {
  std::array<char, 4> tag_bytes{};
  std::array<char, 12> hash{};
  std::array<std::uint32_t, max_windows> gates{}; ///< The hashes of the windows.
  std::uint32_t head_hash = 0;
  std::uint16_t length = 0;
  std::uint16_t window_at = 0; ///< The offset of the first window.
  std::uint8_t windows = 0;
  bool is_cut = false; ///< Only a value's beginning, which is never searched for but may get the whole value's tag.

  [[nodiscard]] std::string tag() const;
};

/// Where a learned value stands in a text.
struct Occurrence {
  std::vector<Span> pieces; ///< More than one if the value is wrapped.
  std::string tag;
};

/// The table only grows. Safe to share between threads.
class LearnedValues {
public:
  explicit LearnedValues(const hash::Hmac& key);

  // Each returns whether the value is new, and fit to be learned.
  bool learn(std::string_view value) { return learn(value, value, false); }
  bool learn_cut(std::string_view beginning) { return learn(beginning, beginning, true); }
  /// `part` gets the tag of `whole`.
  bool learn_part(std::string_view part, std::string_view whole) { return learn(part, whole, false); }
  bool add(const LearnedValue& value) { return add(value, {}); }
  /// From now on nothing is learned, so that the same text always gets the same masks.
  void freeze() { frozen_ = true; }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The values from `index` on, in the order in which they were added.
  [[nodiscard]] std::vector<LearnedValue> from(std::size_t index) const;

  /// The tag of the value that `beginning` is cut from; empty if none is known.
  [[nodiscard]] std::string tag_of_whole(std::string_view beginning) const;
  /// Maps the tag of each cut value to the tag of the whole value, where that is known.
  [[nodiscard]] std::map<std::string, std::string, std::less<>> tags_of_wholes() const;

  // learned_search.cpp

  /// Appends, in order, the offsets in `text` where a value's window may begin. `text` has View::padding.
  void find_windows(std::string_view text, std::vector<std::uint32_t>& places) const;
  /// The longest value, whole, wrapped or cut short, that has a window at `window` of `scope`.
  [[nodiscard]] std::optional<Occurrence> at(std::string_view scope, std::size_t window) const;

private:
  /// Values that share a window's hash are told apart by their full hashes, so each length and offset is tried once.
  struct Layout {
    std::uint16_t length;
    std::uint16_t head_length;
    std::uint16_t window_at; ///< The offset of the window whose hash the layout is filed under.
    auto operator<=>(const Layout&) const = default;
  };

  bool learn(std::string_view value, std::string_view tagged_as, bool is_cut);
  /// `windows` is the bytes that the value's windows cover, if they are known.
  bool add(const LearnedValue& value, std::string_view windows);
  [[nodiscard]] std::optional<LearnedValue> describe(std::string_view value) const;
  [[nodiscard]] std::uint32_t head_hash_of(std::string_view head) const;
  // The caller of the next four functions holds the lock.
  [[nodiscard]] const LearnedValue* whole_value(std::string_view value) const;
  [[nodiscard]] const LearnedValue* longest_with_head(std::uint32_t last_window_hash, std::uint32_t head_hash) const;
  [[nodiscard]] std::optional<Occurrence> whole_at(std::string_view scope, std::size_t begin, std::size_t length) const;
  [[nodiscard]] std::optional<Occurrence> cut_at(std::string_view scope, Span head) const;

  const hash::Hmac& key_;
  WindowFilter filter_;
  std::atomic<std::size_t> size_ = 0;
  bool frozen_ = false;
  mutable std::shared_mutex mutex_;
  std::vector<LearnedValue> values_;
  // Indices into `values_`. The first two maps are keyed by eight bytes of the value's hash, and the third by the
  // hashes of the last window and the head.
  std::unordered_map<std::uint64_t, std::size_t> whole_values_;
  std::unordered_map<std::uint64_t, std::size_t> cut_values_;
  std::unordered_map<std::uint64_t, std::size_t> longest_by_head_;
  std::unordered_map<std::uint32_t, std::vector<Layout>> layouts_; ///< By a window's hash, the longest first.
};

} // namespace annals::redact
