#include "redact/window_filter.hpp"

#include "text/chunks/hash_filter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace annals::redact {
namespace {

/// With 10,000 values, 2% of all hashes pass the large filter.
constexpr std::uint32_t large_bits = 1U << 21U;
constexpr std::uint32_t word_bits = 64;
/// With more values, so many places pass by their halves that whole windows are quicker.
constexpr std::size_t max_values_by_half = 2000;

std::uint32_t four_bytes_at(const char* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : __builtin_bswap32(word);
}

/// Reads twelve bytes. Each half of the window enters twice, so that neither half can be computed from the hash and the
/// other half, only guessed. All steps are 32-bit, which lets the compiler hash eight windows at once.
inline std::uint32_t window_hash(const char* window, const std::array<std::uint32_t, 4>& key) {
  static_assert(window_bytes == 9);
  const std::uint32_t first = four_bytes_at(window);
  const std::uint32_t second = four_bytes_at(window + 4);
  std::uint32_t hash = ((first ^ key[0]) * (second ^ key[1])) + (four_bytes_at(window + 8) & 0xFFU);
  hash = ((hash ^ (hash >> 15U)) + first) * (key[2] | 1U);
  return ((hash ^ (hash >> 15U)) + second) * (key[3] | 1U);
}

inline std::uint32_t half_hash(const char* half) {
  return four_bytes_at(half) * 0x9E3779B1U;
}

} // namespace

WindowFilter::WindowFilter(std::string_view key)
    : by_window_(std::make_shared<text::HashFilter>()), by_half_(std::make_shared<text::HashFilter>()),
      large_(large_bits / word_bits) {
  for (std::size_t index = 0; index < key_.size(); ++index) {
    key_.at(index) = four_bytes_at(&key.at(index * sizeof(std::uint32_t)));
  }
}

std::uint32_t WindowFilter::hash_of(std::string_view text) const {
  std::array<char, 3 * sizeof(std::uint32_t)> window{};
  text.copy(window.data(), window_bytes);
  return window_hash(window.data(), key_);
}

void WindowFilter::add(std::span<const std::uint32_t> hashes, std::string_view bytes) {
  for (const std::uint32_t hash : hashes) {
    by_window_->add(hash);
    large_[hash % large_bits / word_bits] |= std::uint64_t{1} << (hash % word_bits);
  }
  for (std::size_t window = 0; window + window_bytes <= bytes.size(); ++window) {
    by_half_->add(half_hash(&bytes[window]));
    by_half_->add(half_hash(&bytes[window + max_windows]));
  }
  has_all_halves_ = has_all_halves_ && !bytes.empty() && ++values_ <= max_values_by_half;
  has_short_value_ = has_short_value_ || hashes.size() < max_windows;
}

void WindowFilter::find_from(std::size_t first, std::string_view text, std::vector<std::uint32_t>& places) const {
  if (first + window_bytes > text.size()) {
    return;
  }
  const std::string_view starts = text.substr(first, text.size() - first - window_bytes + 1);
  const auto try_window = [&](std::size_t at, std::uint32_t hash) {
    if (((large_[hash % large_bits / word_bits].load(std::memory_order_relaxed) >> (hash % word_bits)) & 1U) != 0) {
      places.push_back(static_cast<std::uint32_t>(first + at));
    }
  };
  const auto hash_at = [key = key_](const char* window) { return window_hash(window, key); };
  if (!has_all_halves_) {
    by_window_->find<max_windows>(starts, hash_at, try_window);
    return;
  }
  // The second half of one window is the first half of the next.
  const auto hash_of_half = [](const char* window) { return half_hash(window + max_windows); };
  by_half_->find<2 * max_windows>(starts, hash_of_half, [&](std::size_t at, std::uint32_t /*hash*/) {
    for (const std::size_t window : {at, at + max_windows}) {
      if (window < starts.size()) {
        try_window(window, hash_at(&starts[window]));
      }
    }
  });
}

void WindowFilter::find(std::string_view text, std::vector<std::uint32_t>& places) const {
  const std::ptrdiff_t begin = std::ssize(places);
  find_from(0, text, places);
  if (has_short_value_) {
    const std::ptrdiff_t middle = std::ssize(places);
    find_from(min_windows, text, places);
    std::inplace_merge(places.begin() + begin, places.begin() + middle, places.end());
  }
}

} // namespace annals::redact
