#include "io/sieve/plan.hpp"

#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace annals::io::sieve {
namespace {

/// Each round places every keyword anew, knowing where the others lie.
constexpr int rounds = 3;
/// A place that holds a window itself goes on to be compared, which costs so many places that only pass a bucket.
constexpr std::uint64_t comparison_weight = 2;
constexpr unsigned nibble_values = 16;

/// The bytes whose low and high four bits both have a bit here.
struct NibbleSet {
  std::uint16_t low = 0;
  std::uint16_t high = 0;
};

using Bucket = std::array<NibbleSet, window_bytes>;

/// About how many of a thousand bytes of a transcript are `c`.
constexpr unsigned frequency_of(char c) {
  if (is_one_of(c, " \"etaoinsr")) {
    return c == ' ' ? 100 : 40;
  }
  if (is_lower(c)) {
    return is_one_of(c, "jkqvwxz") ? 4 : 17;
  }
  if (is_digit(c) || is_one_of(c, "_-.:/,")) {
    return is_digit(c) ? 7 : 12;
  }
  return c > ' ' && is_ascii(c) ? 2 : 0;
}

/// The frequency of a run of eight bytes, for each choice among them.
constexpr auto frequency_sums = [] {
  std::array<std::array<std::uint16_t, 256>, 128 / 8> sums{};
  for (unsigned run = 0; run < sums.size(); ++run) {
    for (unsigned bit = 0; bit < 8; ++bit) {
      const unsigned frequency = frequency_of(static_cast<char>((8 * run) + bit));
      for (unsigned lower = 0; lower < 1U << bit; ++lower) {
        sums[run][(1U << bit) + lower] = static_cast<std::uint16_t>(sums[run][lower] + frequency);
      }
    }
  }
  return sums;
}();

/// In proportion to how many places it passes.
std::uint64_t cost_of(const Bucket& bucket) {
  std::uint64_t cost = 1;
  for (const NibbleSet set : bucket) {
    unsigned sum = 1;
    for (unsigned highs = set.high & 0xFFU; highs != 0; highs &= highs - 1) {
      const auto run = 2 * static_cast<std::size_t>(std::countr_zero(highs));
      sum += frequency_sums[run][set.low & 0xFFU] + frequency_sums[run + 1][set.low >> 8U];
    }
    cost *= sum;
  }
  return cost;
}

Bucket joined(Bucket first, const Bucket& second) {
  for (std::size_t at = 0; at < window_bytes; ++at) {
    first[at].low |= second[at].low;
    first[at].high |= second[at].high;
  }
  return first;
}

/// The bucket that holds this window alone. Any byte may follow a keyword's end.
Bucket window_of(const Keyword& keyword, std::size_t start) {
  const auto bit = [](unsigned nibble) { return static_cast<std::uint16_t>(1U << (nibble % nibble_values)); };
  Bucket window;
  window.fill({0xFFFF, 0xFFFF});
  for (std::size_t at = 0; at < window_bytes && start + at < keyword.text.size(); ++at) {
    const char c = keyword.text[start + at];
    const unsigned byte = static_cast<unsigned char>(c);
    const unsigned other_case = keyword.caseless && is_alpha(c) ? byte ^ 0x20U : byte;
    window[at] = {bit(byte), static_cast<std::uint16_t>(bit(byte / nibble_values) | bit(other_case / nibble_values))};
  }
  return window;
}

std::size_t window_count(const Keyword& keyword) {
  return std::max(keyword.text.size(), window_bytes) - window_bytes + 1;
}

/// A bucket that a window can leave again.
class CountedBucket {
public:
  void change(const Bucket& window, int by) {
    for (std::size_t at = 0; at < window_bytes; ++at) {
      count(window[at].low, by, low_[at], all_[at].low);
      count(window[at].high, by, high_[at], all_[at].high);
    }
    cost_ = cost_of(all_);
  }

  [[nodiscard]] std::uint64_t cost_to_add(const Bucket& window) const { return cost_of(joined(all_, window)) - cost_; }

private:
  using Counts = std::array<int, nibble_values>;

  static void count(unsigned bits, int by, Counts& counts, std::uint16_t& present) {
    for (; bits != 0; bits &= bits - 1) {
      const auto nibble = static_cast<std::size_t>(std::countr_zero(bits));
      counts[nibble] += by;
      present = static_cast<std::uint16_t>(counts[nibble] > 0 ? present | (1U << nibble) : present & ~(1U << nibble));
    }
  }

  std::array<Counts, window_bytes> low_{}, high_{};
  Bucket all_{};
  std::uint64_t cost_ = cost_of({});
};

Choice cheapest_choice(const Keyword& keyword, const std::array<CountedBucket, bucket_count>& buckets) {
  Choice best;
  std::uint64_t least = UINT64_MAX;
  for (std::size_t start = 0; start < window_count(keyword); ++start) {
    const Bucket window = window_of(keyword, start);
    const std::uint64_t own_cost = comparison_weight * cost_of(window);
    for (std::size_t bucket = 0; bucket < bucket_count && least > own_cost; ++bucket) {
      if (const std::uint64_t cost = own_cost + buckets[bucket].cost_to_add(window); cost < least) {
        least = cost;
        best = {start, bucket};
      }
    }
  }
  return best;
}

/// Those whose rarest window is commonest come first, since they need a bucket most.
std::vector<std::size_t> order_of(std::span<const Keyword> keywords) {
  std::vector<std::uint64_t> costs(keywords.size(), UINT64_MAX);
  for (std::size_t index = 0; index < keywords.size(); ++index) {
    for (std::size_t start = 0; start < window_count(keywords[index]); ++start) {
      costs[index] = std::min(costs[index], cost_of(window_of(keywords[index], start)));
    }
  }
  std::vector<std::size_t> order(keywords.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return costs[index]; });
  return order;
}

} // namespace

std::vector<Choice> plan_for(std::span<const Keyword> keywords) {
  const std::vector<std::size_t> order = order_of(keywords);
  std::array<CountedBucket, bucket_count> buckets;
  std::vector<Choice> plan(keywords.size());
  for (int round = 0; round < rounds; ++round) {
    for (const std::size_t index : order) {
      Choice& choice = plan[index];
      if (round > 0) {
        buckets[choice.bucket].change(window_of(keywords[index], choice.window_start), -1);
      }
      choice = cheapest_choice(keywords[index], buckets);
      buckets[choice.bucket].change(window_of(keywords[index], choice.window_start), 1);
    }
  }
  return plan;
}

} // namespace annals::io::sieve
