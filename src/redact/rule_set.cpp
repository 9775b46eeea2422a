#include "redact/rule_set.hpp"

#include "redact/broken_tokens.hpp"
#include "redact/built_in_rules.hpp"
#include "redact/dotenv_secrets.hpp"
#include "redact/finders/finders.hpp"
#include "redact/mask.hpp"
#include "redact/predicates.hpp"
#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace annals::redact {
namespace {

/// Raise the version when a change to the code makes the same rules mask more.
constexpr std::string_view engine_version = "6";

/// Compiles each distinct pattern once: one allowlist can belong to hundreds of rules.
class PatternChecker {
public:
  std::shared_ptr<const Pattern> operator()(const repo::Setting& regex, std::optional<int> group = 0) {
    auto pattern = unchecked(regex, group);
    if (const std::string problem = pattern->problem(); !problem.empty()) {
      repo::reject(regex.origin, problem);
    }
    return pattern;
  }

  std::shared_ptr<const Pattern> unchecked(const repo::Setting& regex, std::optional<int> group) {
    auto& pattern = patterns_[{regex.value, group}];
    return pattern ? pattern : pattern = std::make_shared<Pattern>(regex.value, group);
  }

private:
  std::map<std::pair<std::string, std::optional<int>>, std::shared_ptr<const Pattern>> patterns_;
};

Rule configured_rule(const repo::PatternSpec& spec, Tier tier, PatternChecker& checked) {
  Rule rule{.id = spec.name,
            .kind = kind_from(spec.kind),
            .origin = spec.regex.origin.substr(0, spec.regex.origin.find(": ")),
            .tier = tier,
            .keywords = spec.keywords,
            .caseless = true,
            .pattern = checked(spec.regex, spec.group),
            .min_entropy = spec.min_entropy};
  if (tier == Tier::repository && rule.pattern->matches_empty()) {
    repo::reject(spec.regex.origin, "it matches the empty string, so it would mask nothing or everything");
  }
  // A pattern with a literal of its own identifies a secret without the `required` patterns, whose matches a transcript
  // often has elsewhere.
  if (!spec.required.empty() && rule.pattern->required_literals().empty()) {
    std::ranges::transform(spec.required, std::back_inserter(rule.required),
                           [&](const auto& part) { return checked(part); });
  }
  // The keyword search folds the case of ASCII letters only.
  if (!std::ranges::all_of(rule.keywords, is_all_ascii)) {
    rule.keywords.clear();
  }
  for (const repo::AllowlistSpec& list : spec.allowlists) {
    rule.allowlists.push_back({.stopwords = list.stopwords, .target = list.target, .needs_all = list.needs_all});
    for (const repo::Setting& regex : list.regexes) {
      rule.allowlists.back().regexes.push_back(checked(regex));
    }
  }
  return rule;
}

/// Why a pattern that gitleaks accepts cannot be applied here; empty if the pattern is usable.
std::string_view why_unusable(const Pattern& pattern) {
  if (pattern.is_too_large()) {
    return "it is too large for RE2";
  }
  static constexpr std::string_view prose = "any plain words";
  const auto match = pattern.problem().empty() && pattern.matches_empty()
                         ? pattern.find(prose, 0, Pattern::Anchor::none)
                         : std::nullopt;
  return match && !match->secret.empty() ? "it would mask all text" : "";
}

} // namespace

RuleSet::RuleSet(const repo::RuleConfig& config, std::function<Caller()> find_caller)
    : find_caller_(std::move(find_caller)), notices_(config.notices) {
  PatternChecker checked;
  for (const repo::PatternSpec& spec : config.patterns) {
    configured_.push_back(configured_rule(spec, Tier::repository, checked));
  }
  for (const repo::PatternSpec& spec : config.gitleaks_rules) {
    if (const std::string_view reason = why_unusable(*checked.unchecked(spec.regex, spec.group)); reason.empty()) {
      configured_.push_back(configured_rule(spec, Tier::gitleaks, checked));
    } else {
      notices_.push_back(fmt::format("{}: {}, so it is not applied", spec.regex.origin, reason));
    }
  }
  const auto add_values = [this](const repo::Variable& variable, const std::set<std::string>& secrets, Tier tier) {
    for (const std::string& secret : secrets) {
      configured_.push_back(
          literal_rule(variable.name, "secret-file", variable.setting.origin, tier, find_literal, secret));
      configured_.back().keywords.front().resize(std::min(secret.size(), known_head_bytes));
      configured_.back().of_one_worktree = variable.of_one_worktree;
    }
  };
  for (const repo::Variable& variable : config.variables) {
    add_values(variable, secrets_in(variable, notices_), Tier::repository);
  }
  for (const repo::Variable& variable : config.found_variables) {
    add_values(variable, certain_secrets_in(variable),
               Tier::context); // At this tier a vendor's token keeps its own kind.
  }
  for (const repo::Setting& regex : config.allow) {
    allow_.push_back(checked(regex));
  }
  for (const repo::Setting& kind : config.keep) {
    if (!text::is_listed(kind.value, personal_kinds)) {
      repo::reject(kind.origin, fmt::format("not a personal kind; those are: {}", personal_kinds));
    }
    kept_kinds_.insert(text::lowered(kind.value));
  }
}

const RuleSet& RuleSet::built_in() {
  static const RuleSet rules({}, [] { return Caller(); });
  return rules;
}

std::unique_ptr<const RuleSet> RuleSet::without_rules() const {
  auto bare = std::make_unique<RuleSet>(repo::RuleConfig(), nullptr);
  bare->has_built_in_rules_ = false;
  bare->allow_ = allow_;
  return bare;
}

std::vector<Rule> RuleSet::rules_in_force() const {
  if (!has_built_in_rules_) {
    return {};
  }
  std::vector<Rule> rules = built_in_rules();
  add_caller_rules(find_caller_(), rules);
  std::erase_if(rules, [this](const Rule& rule) { return kept_kinds_.contains(rule.kind); });
  for (Rule rule : configured_) {
    if (rule.keywords.empty()) {
      rule.keywords = rule.pattern->required_literals();
    }
    rules.push_back(std::move(rule));
  }
  return rules;
}

const RuleSet::Compiled& RuleSet::compiled() const {
  std::call_once(once_, [this] {
    std::vector<Rule> rules = rules_in_force();
    std::vector<text::Keyword> keywords{{std::string(mask_opening), false, Compiled::mask_rule}};
    std::vector<std::uint32_t> without_keyword;
    ShapeRules shapes;
    shapes.fill(no_rule);
    for (std::uint32_t index = 0; index < rules.size(); ++index) {
      const Rule& rule = rules[index];
      if (rule.shape) {
        shapes.at(static_cast<std::size_t>(*rule.shape)) = index;
      } else if (rule.keywords.empty()) {
        without_keyword.push_back(index);
      }
      for (const std::string& keyword : rule.keywords) {
        keywords.push_back({keyword, rule.caseless, index});
      }
    }
    compiled_ =
        std::make_unique<Compiled>(Compiled{std::move(rules), without_keyword, shapes, text::KeywordSet(keywords)});
  });
  return *compiled_;
}

bool RuleSet::allows(std::string_view value) const {
  return std::ranges::any_of(allow_, [value](const auto& pattern) { return pattern->matches_whole(value); });
}

std::string RuleSet::fingerprint(const hash::Hmac& key, Scope scope) const {
  hash::Sha256 hash;
  const auto add_patterns = [&](const std::vector<std::shared_ptr<const Pattern>>& patterns) {
    hash.part(std::to_string(patterns.size()));
    for (const auto& pattern : patterns) {
      hash.part(pattern->source());
    }
  };
  hash.part(engine_version);
  for (const std::string_view file : built_in_rule_files()) {
    hash.part(file);
  }
  for (const Rule& rule : configured_) {
    if (rule.of_one_worktree && scope == Scope::repository) {
      continue;
    }
    hash.part(rule.kind).part(rule.pattern ? rule.pattern->source() : rule.literal);
    hash.part(fmt::format("{} {} {}", rule.pattern ? rule.pattern->group().value_or(-1) : 0, rule.min_entropy,
                          fmt::join(rule.keywords, "\n")));
    for (const Allowlist& list : rule.allowlists) {
      hash.part(
          fmt::format("{} {} {}", static_cast<int>(list.target), list.needs_all, fmt::join(list.stopwords, "\n")));
      add_patterns(list.regexes);
    }
    if (!rule.required.empty()) {
      add_patterns(rule.required);
    }
  }
  add_patterns(allow_);
  hash.part(fmt::format("{}", fmt::join(kept_kinds_, " ")));
  return key.hex("rules " + hash.digest()).substr(0, 16);
}

} // namespace annals::redact
