// Finds what to mask in a View and in the layers of escapes and encodings below it.
#pragma once

#include "redact/encoded_text.hpp"
#include "redact/learned_values.hpp"
#include "redact/rule_set.hpp"

#include <unordered_set>

namespace annals::redact {

/// The kind of a learned value where no rule finds it. Its original kind would depend on where the value was first met.
inline constexpr std::string_view learned_kind = "secret";

struct Finding {
  Span span;
  std::string_view kind;
  std::string tag; ///< Empty for a home folder.
  Tier tier{};
  std::size_t keyword_size = 0;
  std::size_t layer = 0;
  std::string credential; ///< The value, if it may be learned.
  bool is_cut = false;
};

/// For one thread. Time is linear in the text for a given set of rules.
class Scanner {
public:
  /// What a scan does with learned values.
  enum class Learning : std::uint8_t { ignore, apply, add };

  /// Without `learned`, no value is learned or looked for.
  Scanner(const RuleSet& rules, const hash::Hmac& tag_key, LearnedValues* learned = nullptr);

  /// Sorted findings that do not overlap, in the offsets of `view`. Valid until the next call. `answers` are masked
  /// wherever they occur in this view.
  const std::vector<Finding>& scan(const View& view, Learning learning = Learning::add,
                                   std::span<const std::string> answers = {});
  /// Whether the last scan met a command that prints a secret.
  [[nodiscard]] bool met_question() const { return met_question_; }

  /// From now on, `ids` are neither learned nor masked as learned values.
  void spare_ids(std::vector<std::string> ids) { spared_ids_ = std::move(ids); }

  /// Gives back the memory of the decoded layers. The findings stay valid.
  void free_layers();

private:
  /// JSON nested in JSON, percent-encoding and base64 each take one layer.
  static constexpr std::size_t max_layers = 8;
  /// Each layer of base64 or hex may double the work on the layers below.
  static constexpr std::size_t max_encoded_layers = 2;

  /// How far one rule has got in the layer being scanned.
  struct Progress {
    std::uint64_t pass = 0;
    std::size_t resume = 0;
    std::size_t next_match = 0; ///< A hit before this offset can only be a token that is cut or wrapped.
    std::size_t scope_end = 0;
    unsigned failures = 0;
  };

  /// A secret, or the beginning of one, that reaches a place where text may have been cut or wrapped.
  struct PossibleBreak {
    const Rule* rule;
    Span scope;
    Span head; ///< In the scope.
    std::size_t keyword_size;
    std::optional<std::size_t> finding; ///< An index into `findings_`, if the head is a finding already.
  };

  // scanner.cpp: layers, and learned values.
  void scan_layers(const View& view, std::size_t layer);
  void find_places(const View& view, bool decodes);
  void scan_nested(const View& nested, std::size_t layer, std::size_t first_own);
  void scan_encoded(const View& view, std::size_t layer);
  void place_in_encoded(const EncodedText& encoded, std::size_t scope_begin, std::size_t first);
  void find_learned(const View& view);
  void find_answers(const View& view, std::span<const std::string> answers);
  void merge_overlaps();

  // scanner_learning.cpp
  bool learn_from_findings();

  // scanner_rules.cpp: the rules, in one layer.
  void apply_rules(const View& view);
  void try_hit(const View& view, text::Hit hit);
  void try_finder(const Site& site, Progress& progress);
  void try_at_keyword(const Site& site, Progress& progress);
  void search_member(const View& view, const Rule& rule, text::Hit hit, Progress& progress);
  void search(const View& view, const Rule& rule, Span text, std::size_t keyword_size, Span only = {});
  void add(const View& view, const Rule& rule, const Found& found, std::size_t keyword_size);

  // scanner_respelling.cpp
  void scan_respelled(const View& view);
  void scan_as(const Respelled& respelled);

  // scanner_breaks.cpp: secrets that are cut short or wrapped.
  void note_break_after_finding(const View& view, const Rule& rule);
  void note_break_after_prefix(const Site& site);
  void add_broken_literal(const Site& site);
  void follow_possible_breaks(const View& view, std::size_t first_finding);
  void follow_rows(const View& view, std::size_t first_finding);
  void add_wrapped(const PossibleBreak& candidate, std::span<const Span> pieces, const std::string& value);
  void mark_last_as_cut(const View& view, Span scope);

  const RuleSet& rule_set_;
  const RuleSet::Compiled& compiled_;
  const hash::Hmac& tag_key_;
  LearnedValues* learned_;
  text::KeywordSearch keywords_;
  std::array<View, max_layers> nested_;
  std::array<View, max_encoded_layers> decoded_;
  View respelled_;
  std::array<std::vector<std::uint32_t>, max_encoded_layers> encoded_places_;
  std::vector<Progress> progress_;
  std::vector<std::string> spared_ids_;
  std::unordered_set<std::string> recent_values_; ///< The values most recently passed to `learned_`.
  bool applies_learned_ = false;
  bool met_question_ = false;
  std::uint64_t pass_ = 0;
  std::size_t layer_ = 0;
  std::size_t encoded_layers_ = 0;
  std::vector<text::Hit> hits_;
  std::vector<text::Hit> hits_to_respell_;
  std::vector<std::uint32_t> windows_;
  std::vector<Span> masks_;
  std::vector<PossibleBreak> possible_breaks_;
  std::vector<Finding> findings_;
};

} // namespace annals::redact
