// Prints new values for src/text/sieve/seeds.hpp: `annals_tune_sieve SAMPLE.jsonl...`, where each sample counts alike.
//
// It searches for buckets that hold every built-in keyword and pass little of the samples. Each step takes the keywords
// that need some nibble out of a bucket, puts each where it costs least, and is undone unless the whole is about as
// good.
#include "redact/rule_set.hpp"
#include "text/sieve/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <random>

namespace annals::text::sieve {
namespace {

constexpr int steps = 400'000;
/// At first a step may add this much to the share of offsets that pass, which lets the search leave a dead end.
constexpr double first_tolerance = 0.0003;
/// So much of each share is taken from single bytes' shares, for the sake of texts that are unlike the samples.
constexpr double smoothing = 0.15;
/// The buckets ignore a byte's top bit.
constexpr unsigned byte_values = 128;

std::string decoded_text(const char* path) {
  std::string text;
  redact::View view;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    view.read_json(line, std::array{redact::Span{0, line.size()}});
    text += view.text();
  }
  return text;
}

/// The share of the samples' offsets that a bucket passes.
class PassedShares {
public:
  explicit PassedShares(const std::vector<std::string>& samples) {
    std::array<double, byte_values> singles{};
    for (const std::string& text : samples) {
      const double share = 1.0 / static_cast<double>(text.size() * samples.size());
      std::size_t index = 0;
      for (const char c : text) {
        const unsigned byte = static_cast<unsigned char>(c) % byte_values;
        index = ((index * byte_values) + byte) % triples_.size();
        triples_[index] += (1 - smoothing) * share;
        singles.at(byte) += share;
      }
    }
    for (std::size_t index = 0; index < triples_.size(); ++index) {
      triples_[index] += smoothing * singles.at(index / byte_values / byte_values) *
                         singles.at(index / byte_values % byte_values) * singles.at(index % byte_values);
    }
  }

  double of(const Window& bucket) {
    const auto [known, is_new] = known_.try_emplace(bucket);
    const std::vector<std::size_t> thirds = is_new ? bytes_in(bucket[2]) : std::vector<std::size_t>();
    for (const std::size_t first : is_new ? bytes_in(bucket[0]) : thirds) {
      for (const std::size_t second : bytes_in(bucket[1])) {
        for (const std::size_t third : thirds) {
          known->second += triples_[(((first * byte_values) + second) * byte_values) + third];
        }
      }
    }
    return known->second;
  }

private:
  static std::vector<std::size_t> bytes_in(NibbleSet set) {
    std::vector<std::size_t> bytes;
    for (unsigned byte = 0; byte < byte_values; ++byte) {
      if (((set.low >> low_nibble(byte)) & (set.high >> high_nibble(byte)) & 1U) != 0) {
        bytes.push_back(byte);
      }
    }
    return bytes;
  }

  std::vector<double> triples_ = std::vector<double>(std::size_t{byte_values} * byte_values * byte_values);
  std::map<Window, double> known_;
};

/// One of a keyword's windows, and the cost of the comparisons at the places where the samples have it.
struct Choice {
  Window window;
  double cost = 0;
};
using Choices = std::vector<Choice>;

std::vector<Choices> choices_of_keywords(const std::vector<std::string>& samples) {
  std::vector<Choices> all;
  std::vector<Keyword> windows;
  std::vector<std::pair<std::size_t, std::size_t>> owners;
  for (const redact::Rule& rule : redact::RuleSet::built_in().compiled().rules) {
    for (const std::string& text : rule.keywords) {
      const Keyword keyword{text.substr(0, max_keyword_bytes), rule.caseless};
      all.emplace_back();
      for (std::size_t start = 0; start < window_count(keyword); ++start) {
        all.back().push_back({window_at(keyword, start)});
        windows.push_back({text.substr(start, window_bytes + 1), rule.caseless, static_cast<unsigned>(owners.size())});
        owners.emplace_back(all.size() - 1, start);
      }
    }
  }
  const KeywordSet set(windows);
  for (const std::string& text : samples) {
    std::vector<Hit> hits;
    KeywordSearch(set).find(text, hits);
    for (const Hit hit : hits) {
      const auto [keyword, start] = owners[hit.label];
      all[keyword][start].cost += comparison_cost / static_cast<double>(text.size() * samples.size());
    }
  }
  return all;
}

Window joined(Window one, const Window& other) {
  for (std::size_t at = 0; at < window_bytes; ++at) {
    one.at(at) = {one.at(at).low | other.at(at).low, one.at(at).high | other.at(at).high};
  }
  return one;
}

class Search {
public:
  explicit Search(const std::vector<std::string>& samples)
      : shares_(samples), choices_(choices_of_keywords(samples)), plan_(choices_.size()) {}

  std::array<Window, bucket_count> run() {
    std::vector<std::size_t> all(choices_.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    std::ranges::stable_sort(all, {}, [&](std::size_t keyword) { return choices_[keyword].size(); });
    double cost = place_anew(all);
    for (int step = 0; step < steps; ++step) {
      const std::vector<Placement> before = plan_;
      const double tolerance = first_tolerance * (steps - step) / steps * std::uniform_real_distribution()(random_);
      if (const double next = place_anew(some_keywords()); next < cost + tolerance) {
        cost = next;
      } else {
        plan_ = before;
      }
    }
    fmt::print(stderr, "cost for each 1,000 offsets: {:.1f}\n", 1000 * place_anew({}));
    return buckets_;
  }

private:
  [[nodiscard]] const Choice& choice_of(std::size_t keyword) const {
    return choices_[keyword][plan_[keyword].window_start];
  }

  /// The keywords that need one of up to three nibbles, each at some position of some bucket.
  std::vector<std::size_t> some_keywords() {
    std::vector<std::size_t> keywords;
    for (auto left = 1 + (random_() % 3); left > 0; --left) {
      const std::size_t bucket = random_() % bucket_count;
      const std::size_t at = random_() % window_bytes;
      const auto half = random_() % 2 == 0 ? &NibbleSet::low : &NibbleSet::high;
      const unsigned bit = 1U << (random_() % 16);
      for (std::size_t keyword = 0; keyword < plan_.size(); ++keyword) {
        if (plan_[keyword].bucket == bucket && (choice_of(keyword).window.at(at).*half & bit) != 0) {
          plan_[keyword].bucket = bucket_count;
          keywords.push_back(keyword);
        }
      }
    }
    std::ranges::shuffle(keywords, random_);
    return keywords;
  }

  /// Returns the cost of the whole plan.
  double place_anew(const std::vector<std::size_t>& keywords) {
    buckets_ = {};
    double cost = 0;
    const auto add = [&](std::size_t keyword) {
      Window& bucket = buckets_.at(plan_[keyword].bucket);
      bucket = joined(bucket, choice_of(keyword).window);
      cost += choice_of(keyword).cost;
    };
    std::ranges::for_each(keywords, [&](std::size_t keyword) { plan_[keyword].bucket = bucket_count; });
    for (std::size_t keyword = 0; keyword < plan_.size(); ++keyword) {
      if (plan_[keyword].bucket < bucket_count) {
        add(keyword);
      }
    }
    for (const std::size_t keyword : keywords) {
      plan_[keyword] = best_place(choices_[keyword]);
      add(keyword);
    }
    std::ranges::for_each(buckets_, [&](const Window& bucket) { cost += shares_.of(bucket); });
    return cost;
  }

  /// Buckets that need not grow are tried first, since their cost is quick to tell and rules out most others.
  Placement best_place(const Choices& choices) {
    Placement best;
    double least = std::numeric_limits<double>::max();
    for (const bool grows : {false, true}) {
      for (std::size_t start = 0; start < choices.size(); ++start) {
        for (std::size_t bucket = 0; bucket < bucket_count && choices[start].cost < least; ++bucket) {
          const Window grown = joined(buckets_.at(bucket), choices[start].window);
          if ((grown != buckets_.at(bucket)) != grows) {
            continue;
          }
          const double cost = choices[start].cost + (grows ? shares_.of(grown) - shares_.of(buckets_.at(bucket)) : 0);
          best = cost < least ? Placement{start, bucket} : best;
          least = std::min(least, cost);
        }
      }
    }
    return best;
  }

  PassedShares shares_;
  std::vector<Choices> choices_;
  std::vector<Placement> plan_; ///< A keyword that is in no bucket has `bucket_count`.
  std::array<Window, bucket_count> buckets_{};
  std::mt19937 random_{1}; // NOLINT(*-random-generator-seed): the same samples give the same seeds
};

} // namespace
} // namespace annals::text::sieve

int main(int count, char** arguments) {
  namespace sieve = annals::text::sieve;
  std::vector<std::string> samples;
  for (const char* path : std::span(arguments, static_cast<std::size_t>(count)).subspan(1)) {
    samples.push_back(sieve::decoded_text(path));
  }
  if (samples.empty() || std::ranges::any_of(samples, &std::string::empty)) {
    fmt::print(stderr, "Name one or more JSONL files that are not empty.\n");
    return 2;
  }
  for (const sieve::Window& bucket : sieve::Search(samples).run()) {
    fmt::print("    {{{{{{0x{:04X}, 0x{:04X}}}, {{0x{:04X}, 0x{:04X}}}, {{0x{:04X}, 0x{:04X}}}}}}},\n", bucket[0].low,
               bucket[0].high, bucket[1].low, bucket[1].high, bucket[2].low, bucket[2].high);
  }
}
