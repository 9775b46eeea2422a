// How a Scanner applies its rules to one layer.
#include "redact/scanner.hpp"

#include "redact/mask.hpp"
#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

/// A private key is the longest credential that has parts to learn.
constexpr std::size_t max_credential_bytes = std::size_t{16} << 10;

/// A rule is tried again this close to the end of its last match, where a second token may be glued on. Retrying deeper
/// inside the match would make a line of nothing but keywords take quadratic time.
constexpr std::size_t glue_reach = 256;

/// A failed attempt may have read to the end of the scope. After this many failures, one search finds the next match.
constexpr unsigned max_failures = 16;

std::size_t resume_after(std::size_t end) {
  return end - std::min(end, glue_reach);
}

/// A repository's own pattern may be for anything, such as a customer's number.
bool finds_credentials(const Rule& rule) {
  return rule.tier < Tier::personal && (rule.tier != Tier::repository || !rule.literal.empty());
}

/// Whether `text` has nothing but letters and digits in its first `count` bytes, or as many as it has.
bool is_alnum_for(std::string_view text, std::size_t count) {
  constexpr std::size_t vector_bytes = 16; // Fewer would be tested one by one.
  return text::alnum_length(text.substr(0, std::max(count, vector_bytes))) >= std::min(count, text.size());
}

/// Most hits fail here. That is why it is apart from `try_hit`, which is costly even to enter.
[[gnu::flatten]] bool passes_quick_tests(const Rule& rule, std::string_view text, text::Hit hit) {
  return (!rule.opens_word || hit.begin == 0 || !text::is_word(text[hit.begin - 1])) &&
         (rule.run == 0 || is_alnum_for(text.substr(hit.end), rule.run)) &&
         (rule.prefilter == nullptr || rule.prefilter(text, {hit.begin, hit.end}));
}

} // namespace

void Scanner::apply_rules(const View& view) {
  ++pass_;
  masks_.clear();
  possible_breaks_.clear();
  const std::size_t first_finding = findings_.size();
  for (const text::Hit hit : hits_) {
    if (const std::size_t size =
            hit.label == RuleSet::Compiled::mask_rule ? mask_length(view.text().substr(hit.begin)) : 0;
        size > 0) {
      masks_.push_back({hit.begin, hit.begin + size});
    }
  }
  for (const text::Hit hit : hits_) {
    if (hit.label != RuleSet::Compiled::mask_rule && passes_quick_tests(compiled_.rules[hit.label], view.text(), hit)) {
      try_hit(view, hit);
    }
  }
  for (const std::uint32_t rule : compiled_.without_keyword) {
    for (Span scope = view.scope_from(0); scope.begin < view.text().size(); scope = view.scope_from(scope.end)) {
      search(view, compiled_.rules[rule], scope, 0);
    }
  }
  if (!possible_breaks_.empty()) {
    follow_possible_breaks(view, first_finding);
  }
  follow_rows(view, first_finding);
}

[[gnu::flatten, gnu::noinline]] void Scanner::try_hit(const View& view, text::Hit hit) {
  const Rule& rule = compiled_.rules[hit.label];
  if (rule.respell != nullptr) {
    hits_to_respell_.push_back(hit);
    return;
  }
  Progress& progress = progress_[hit.label];
  if (progress.pass != pass_) {
    progress = {.pass = pass_};
  }
  if (hit.begin < progress.resume) {
    return;
  }
  if (rule.pattern && !rule.starts_at_keyword) {
    search_member(view, rule, hit, progress);
    return;
  }
  const auto mask = std::ranges::upper_bound(masks_, hit.begin, {}, &Span::end);
  const Span scope = view.scope_at(hit.begin);
  if (hit.end > scope.end || (mask != masks_.end() && mask->begin <= hit.begin)) {
    return;
  }
  const Site site{view, rule, scope, scope.in(view.text()), {hit.begin - scope.begin, hit.end - scope.begin}};
  if (rule.pattern) {
    try_at_keyword(site, progress);
  } else {
    try_finder(site, progress);
  }
}

void Scanner::try_finder(const Site& site, Progress& progress) {
  const Rule& rule = site.rule;
  if (const Found found = rule.finder(site); !found.span.empty()) {
    add(site.view, rule, {found.span.shifted(site.scope.begin), found.kind}, site.hit.size());
    for (const Span further : found.more) {
      add(site.view, rule, {further.shifted(site.scope.begin), found.kind}, site.hit.size());
    }
    progress.resume = resume_after(site.scope.begin + found.span.end);
  } else if (site.view.is_number(site.scope) && site.scope.size() > glue_reach) {
    progress.resume = site.scope.end; // Finding a number's scope takes time linear in the number's length.
  } else if (!rule.literal.empty() && rule.tier < Tier::personal) {
    add_broken_literal(site);
  }
}

void Scanner::try_at_keyword(const Site& site, Progress& progress) {
  const Pattern& pattern = *site.rule.pattern;
  if (progress.scope_end != site.scope.end) {
    progress.scope_end = site.scope.end;
    progress.failures = 0;
  }
  const bool cannot_match = site.scope.begin + site.hit.begin < progress.next_match;
  if (auto match = cannot_match ? std::nullopt : pattern.find(site.text, site.hit.begin, Pattern::Anchor::start)) {
    while (match) {
      if (site.rule.accepts(site.text, *match)) {
        add(site.view, site.rule, {match->secret.shifted(site.scope.begin)}, site.hit.size());
      }
      progress.resume = resume_after(site.scope.begin + match->whole.end);
      match = site.rule.further ? site.rule.further->find(site.text, match->whole.end, Pattern::Anchor::start)
                                : std::nullopt;
    }
    return;
  }
  if (!site.rule.samples.empty()) {
    note_break_after_prefix(site);
  }
  if (!cannot_match && ++progress.failures > max_failures) {
    const auto next = pattern.find(site.text, site.hit.begin, Pattern::Anchor::none);
    progress.next_match = next ? site.scope.begin + next->whole.begin : site.scope.end;
  }
}

/// For a pattern that may begin anywhere: runs the pattern once over the scope that holds the keyword. If the scope is
/// a JSON key, a configured pattern also runs over the value, and over key and value together, since the pattern may
/// know a secret by its name.
void Scanner::search_member(const View& view, const Rule& rule, text::Hit hit, Progress& progress) {
  const Span scope = view.scope_from(hit.begin);
  const std::size_t keyword_size = hit.end - hit.begin;
  search(view, rule, scope, keyword_size);
  progress.resume = scope.end;
  if (const Span value = rule.is_built_in() ? Span{} : view.value_of(scope); !value.empty()) {
    search(view, rule, value, keyword_size);
    search(view, rule, view.member_of(scope), keyword_size, value);
    progress.resume = value.end;
  }
}

/// Adds the matches in `text`. With `only`, takes just the matches that start before `only`, and just their part inside
/// `only`.
void Scanner::search(const View& view, const Rule& rule, Span text, std::size_t keyword_size, Span only) {
  const std::string_view bytes = text.in(view.text());
  for (std::size_t from = 0; from < bytes.size();) {
    const auto match = rule.pattern->find(bytes, from, Pattern::Anchor::none);
    if (!match || (!only.empty() && text.begin + match->whole.begin >= only.begin)) {
      return;
    }
    if (rule.accepts(bytes, *match)) {
      const Span secret = match->secret.shifted(text.begin);
      add(view, rule,
          {only.empty() ? secret : Span{std::max(secret.begin, only.begin), std::min(secret.end, only.end)}},
          keyword_size);
    }
    // What follows a secret within its match may be the boundary that the next match starts with.
    from = std::max(match->secret.empty() ? match->whole.end : match->secret.end, match->whole.begin + 1);
  }
}

/// Adds the parts of a finding that are not masks already.
void Scanner::add(const View& view, const Rule& rule, const Found& found, std::size_t keyword_size) {
  if (rule.asks) {
    met_question_ = true;
    return;
  }
  Span span = found.span;
  if (span.empty() || rule_set_.allows(span.in(view.text()))) {
    return;
  }
  // RE2's \C matches one byte, and half a character would leave invalid UTF-8.
  while (text::continues_character(view.text()[span.begin])) {
    --span.begin;
  }
  while (span.end < view.text().size() && text::continues_character(view.text()[span.end])) {
    ++span.end;
  }
  for (auto mask = std::ranges::upper_bound(masks_, span.begin, {}, &Span::end); !span.empty(); ++mask) {
    const bool clear = mask == masks_.end() || mask->begin >= span.end;
    if (const Span part{span.begin, clear ? span.end : mask->begin}; !part.empty()) {
      const std::string_view value = part.in(view.text());
      findings_.push_back({part, found.kind.empty() ? rule.kind : found.kind,
                           rule.tier == Tier::home ? "" : tag_of(tag_key_, value), rule.tier, keyword_size, layer_});
      if (finds_credentials(rule) && part == found.span && value.size() <= max_credential_bytes) {
        findings_.back().credential = value;
        note_break_after_finding(view, rule);
      }
    }
    if (clear) {
      return;
    }
    span.begin = mask->end;
  }
}

} // namespace annals::redact
