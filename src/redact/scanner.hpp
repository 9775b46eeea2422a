// Finds what to mask in a View and in the layers of escapes below it.
#pragma once

#include "redact/rule_set.hpp"

namespace annals::redact {

struct Finding {
  Span span;
  std::string_view kind;
  std::string tag; ///< Empty for a home folder.
  Tier tier{};
  std::size_t keyword_size = 0;
  std::size_t layer = 0;
};

/// For one thread. Time is linear in the text for a given set of rules.
class Scanner {
public:
  Scanner(const RuleSet& rules, const io::Hmac& tag_key);

  /// Sorted findings that do not overlap, in the offsets of `view`. Valid until the next call.
  const std::vector<Finding>& scan(const View& view);

private:
  /// JSON nested in JSON and percent-encoding each take one layer.
  static constexpr std::size_t max_layers = 8;

  /// How far one rule has got in the layer being scanned.
  struct Progress {
    std::uint64_t pass = 0;
    std::size_t resume = 0;
    std::size_t scope_end = 0;
    unsigned failures = 0;
  };

  void scan_layers(const View& view, std::size_t layer);
  void scan_layer(const View& view);
  void try_hit(const View& view, io::Hit hit);
  void try_at_keyword(const Site& site, Progress& progress);
  void search_member(const View& view, const Rule& rule, io::Hit hit, Progress& progress);
  void search(const View& view, const Rule& rule, Span text, std::size_t keyword_size, Span only = {});
  void add(const View& view, const Rule& rule, const Found& found, std::size_t keyword_size);
  void merge_overlaps();

  const RuleSet& rule_set_;
  const RuleSet::Compiled& compiled_;
  const io::Hmac& tag_key_;
  io::KeywordSearch keywords_;
  std::array<View, max_layers> nested_;
  std::vector<Progress> progress_;
  std::uint64_t pass_ = 0;
  std::size_t layer_ = 0;
  std::vector<io::Hit> hits_;
  std::vector<Span> masks_;
  std::vector<Finding> findings_;
};

} // namespace annals::redact
