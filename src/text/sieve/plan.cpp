#include "text/sieve/plan.hpp"

#include "text/sieve/seeds.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

namespace annals::text::sieve {
namespace {

constexpr unsigned nibble_values = 16;

constexpr NibbleSet any_byte{0xFFFF, 0xFFFF};

/// Each byte's approximate share of a transcript. No share is 0, so that no bucket seems free.
constexpr auto byte_shares = [] {
  constexpr std::array<std::pair<std::string_view, float>, 9> per_thousand{{{" ", 100},
                                                                            {"et", 70},
                                                                            {"sioan\"r", 44},
                                                                            {"cldpu", 23},
                                                                            {"m:h,\ngf-", 14},
                                                                            {"/._b012yk", 8},
                                                                            {"wv3456789()`x{}=", 4.5},
                                                                            {"STICUDEAPR\\", 2},
                                                                            {"*Lj'FqN[]M>#BzW<GO", 1}}};
  std::array<float, 256> shares{};
  for (unsigned byte = 0; byte < shares.size(); ++byte) {
    shares[byte] = byte > ' ' && byte < 0x7F ? 0.0005F : 0.00005F;
  }
  for (const auto& [bytes, count] : per_thousand) {
    for (const char c : bytes) {
      shares[static_cast<unsigned char>(c)] = count / 1000;
    }
  }
  return shares;
}();

/// `byte_shares`, indexed by high and low nibble.
constexpr auto nibble_shares = [] {
  std::array<std::array<float, nibble_values>, nibble_values> shares{};
  for (unsigned byte = 0; byte < byte_shares.size(); ++byte) {
    shares[high_nibble(byte)][low_nibble(byte)] += byte_shares[byte];
  }
  return shares;
}();

/// Words that nearly every entry holds, and that are far commoner than their letters suggest.
constexpr std::string_view common_words =
    R"("type":"text","content":[{"id":"uuid":"timestamp":"message":{"role":"user","assistant","model":"input_tokens":)"
    R"("output_tokens":"cache_creation_input":"command":"file_path":"session_id":"tool_use":"result":"summary":"call_id":)"
    R"("event":"version":"name":"status":"value":"error":"usage":/home/claude/projects/code test_ function return const )"
    R"(string import the with from that this write on and = )";
constexpr float common_word_share = 0.002F;

template <typename Visit>
void for_each_nibble(unsigned bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(static_cast<unsigned>(std::countr_zero(bits)));
  }
}

NibbleSet nibbles_at(const Keyword& keyword, std::size_t at) {
  if (at >= keyword.text.size()) {
    return any_byte;
  }
  const unsigned byte = static_cast<unsigned char>(keyword.text[at]);
  const unsigned other_case = keyword.caseless && is_alpha(keyword.text[at]) ? byte ^ 0x20U : byte;
  return {1U << low_nibble(byte), (1U << high_nibble(byte)) | (1U << high_nibble(other_case))};
}

/// The share of offsets that hold the window and the byte after it, which the sieve tests next.
float share_of_window(const Keyword& keyword, std::size_t start) {
  float share = 1;
  for (const char c : std::string_view(keyword.text).substr(start, window_bytes + 1)) {
    share *= byte_shares[static_cast<unsigned char>(keyword.caseless ? to_lower(c) : c)];
  }
  const std::string window = lowered(std::string_view(keyword.text).substr(start, window_bytes + 1));
  return share + (contains(common_words, window) ? common_word_share : 0);
}

/// A number for each bucket. Loops over this array are vectorised, which makes planning quick.
using PerBucket = std::array<float, bucket_count>;

/// What every bucket passes at one position of the window.
class Column {
public:
  Column() {
    for (PerBucket& absent : low_absent_) {
      absent.fill(1);
    }
    high_absent_ = low_absent_;
  }

  /// The share of bytes that each bucket passes here.
  [[nodiscard]] const PerBucket& shares() const { return shares_; }

  /// Multiplies `product` by the shares as they would be if each bucket had `set` too.
  void multiply_with(NibbleSet set, PerBucket& product) const {
    if (set == any_byte) {
      return;
    }
    const auto low = static_cast<unsigned>(std::countr_zero(set.low));
    PerBucket sum;
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      sum[bucket] = shares_[bucket] + (low_absent_[low][bucket] * low_gain_[low][bucket]);
    }
    for_each_nibble(set.high, [&](unsigned high) {
      const float own = nibble_shares[high][low];
      for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
        sum[bucket] += high_absent_[high][bucket] * (high_gain_[high][bucket] + (own * low_absent_[low][bucket]));
      }
    });
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      product[bucket] *= sum[bucket];
    }
  }

  void add(std::size_t bucket, NibbleSet set) {
    for_each_nibble(set.low, [&](unsigned low) {
      if (std::exchange(low_absent_[low][bucket], 0.0F) > 0) {
        shares_[bucket] += low_gain_[low][bucket];
        for (unsigned high = 0; high < nibble_values; ++high) {
          high_gain_[high][bucket] += nibble_shares[high][low];
        }
      }
    });
    for_each_nibble(set.high, [&](unsigned high) {
      if (std::exchange(high_absent_[high][bucket], 0.0F) > 0) {
        shares_[bucket] += high_gain_[high][bucket];
        for (unsigned low = 0; low < nibble_values; ++low) {
          low_gain_[low][bucket] += nibble_shares[high][low];
        }
      }
    });
  }

private:
  using PerNibble = std::array<PerBucket, nibble_values>;

  PerBucket shares_{};
  PerNibble low_absent_{}, high_absent_{}; ///< 1 if the bucket lacks the nibble, and else 0.
  PerNibble low_gain_{}, high_gain_{};     ///< How much the bucket's share grows if it gains the nibble.
};

using Columns = std::array<Column, window_bytes>;

Placement cheapest_placement(const Keyword& keyword, const Columns& columns) {
  PerBucket before;
  before.fill(1);
  for (const Column& column : columns) {
    std::ranges::transform(before, column.shares(), before.begin(), std::multiplies());
  }
  Placement best;
  float least = std::numeric_limits<float>::max();
  for (std::size_t start = 0; start < window_count(keyword); ++start) {
    const float own_cost = comparison_cost * share_of_window(keyword, start);
    if (own_cost >= least) {
      continue;
    }
    PerBucket after;
    after.fill(1);
    for (std::size_t at = 0; at < window_bytes; ++at) {
      columns[at].multiply_with(nibbles_at(keyword, start + at), after);
    }
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      if (const float cost = own_cost + after[bucket] - before[bucket]; cost < least) {
        least = cost;
        best = {start, bucket};
      }
    }
  }
  return best;
}

} // namespace

std::size_t window_count(const Keyword& keyword) {
  return std::max(keyword.text.size(), window_bytes) - window_bytes + 1;
}

Window window_at(const Keyword& keyword, std::size_t start) {
  return {nibbles_at(keyword, start), nibbles_at(keyword, start + 1), nibbles_at(keyword, start + 2)};
}

std::vector<Placement> plan_for(std::span<const Keyword> keywords) {
  Columns columns;
  const auto add = [&](std::size_t bucket, const Window& window) {
    for (std::size_t at = 0; at < window_bytes; ++at) {
      columns[at].add(bucket, window[at]);
    }
  };
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    add(bucket, bucket_seeds[bucket]);
  }
  std::vector<Placement> plan;
  for (const Keyword& keyword : keywords) {
    const Placement& placed = plan.emplace_back(cheapest_placement(keyword, columns));
    add(placed.bucket, window_at(keyword, placed.window_start));
  }
  return plan;
}

} // namespace annals::text::sieve
