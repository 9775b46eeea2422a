#pragma once

#include "redact/pattern.hpp"
#include "redact/respell/respelled.hpp"
#include "redact/shapes.hpp"
#include "repo/config.hpp"

namespace annals::redact {

struct Rule;

/// A place where a rule's keyword or shape occurs. Offsets count from the start of the scope.
struct Site {
  const View& view;
  const Rule& rule;
  Span scope;
  std::string_view text; ///< The scope's text.
  Span hit;

  /// The byte at `offset`, or NUL outside the scope, as at `npos`.
  [[nodiscard]] char at(std::size_t offset) const { return offset < text.size() ? text[offset] : '\0'; }
  /// At most `count` bytes that end at `offset`. Empty outside the scope.
  [[nodiscard]] std::string_view before(std::size_t offset, std::size_t count) const {
    return offset <= text.size() ? text.substr(offset - std::min(offset, count), std::min(offset, count)) : "";
  }
  /// Where the run of at most `limit` bytes that pass `test` begins, going back from `offset`.
  template <typename Test>
  [[nodiscard]] std::size_t start_of_run(std::size_t offset, std::size_t limit, const Test& test) const {
    for (; limit > 0 && offset > 0 && test(at(offset - 1)); --limit) {
      --offset;
    }
    return offset;
  }
  /// `span` grown both ways over bytes that pass `test`, by at most `limit` each way.
  template <typename Test>
  [[nodiscard]] Span widened(Span span, std::size_t limit, const Test& test) const {
    span.begin = start_of_run(span.begin, limit, test);
    for (std::size_t left = limit; left > 0 && span.end < text.size() && test(text[span.end]); --left) {
      ++span.end;
    }
    return span;
  }
};

/// What to mask, in the site's offsets; empty for nothing. A span may lie past the scope, in the strings that follow.
struct Found {
  Span span;
  std::string_view kind;  ///< Empty for the rule's own kind.
  std::vector<Span> more; ///< Further values, such as the rest of a column. Each gets a mask of its own.

  void add(Span value) { (span.empty() ? span : more.emplace_back()) = value; }
};

/// Code that finds what a regex would find badly. A finder's time is bounded by a constant plus the length of the
/// result.
using Finder = Found (*)(const Site&);

/// Returns false to reject a hit by the bytes around it, before the hit's scope is looked up.
using Prefilter = bool (*)(std::string_view text, Span hit);

/// Where findings cover the same bytes, the earlier tier names the mask.
enum class Tier : std::uint8_t { repository, vendor, gitleaks, context, learned, personal, home };

struct Allowlist {
  std::vector<std::shared_ptr<const Pattern>> regexes;
  std::vector<std::string> stopwords;
  repo::AllowlistSpec::Target target{};
  bool needs_all = false;
};

struct Rule {
  std::string id;
  std::string kind;
  std::string origin;
  Tier tier = Tier::vendor;
  bool of_one_worktree = false;     ///< See repo::Variable.
  bool asks = false;                ///< The rule masks nothing. A match is a command that prints a secret.
  std::vector<std::string> samples; ///< The rule file's `match` samples, for a vendor's token with a prefix.

  // When to look. With neither keywords nor a shape, the pattern runs over every scope.
  std::vector<std::string> keywords;
  bool caseless = false;
  std::optional<Shape> shape;

  // How to look: a pattern, a finder, or the other rules in a respelled text.
  std::shared_ptr<const Pattern> pattern;
  /// For a command that takes several secrets: matches from the end of one to the end of the next.
  std::shared_ptr<const Pattern> further;
  bool starts_at_keyword = false;
  bool opens_word = false; ///< The pattern also starts with `\b`.
  /// This many letters and digits follow the keyword in any match. Saves RE2 the hits of a keyword such as "pat".
  std::size_t run = 0;
  Prefilter prefilter = nullptr;
  Finder finder = nullptr;
  Respeller respell = nullptr;
  std::string literal; ///< The value or name that the finder looks for.

  // What to spare.
  bool (*check)(std::string_view value) = nullptr;
  std::shared_ptr<const Pattern> unless;
  double min_entropy = 0;
  std::vector<Allowlist> allowlists;
  std::vector<std::shared_ptr<const Pattern>> required; ///< Each must occur near the match.

  [[nodiscard]] bool is_built_in() const { return tier != Tier::repository && tier != Tier::gitleaks; }
  /// Whether `match` in `text` passes every check and is spared by no allowlist.
  [[nodiscard]] bool accepts(std::string_view text, const Match& match) const;
};

/// A rule whose `finder` looks for a value that is known in advance.
Rule literal_rule(std::string id, std::string kind, std::string origin, Tier tier, Finder finder, std::string literal);

} // namespace annals::redact
