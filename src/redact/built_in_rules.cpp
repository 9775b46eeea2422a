#include "redact/built_in_rules.hpp"

#include "redact/finders/finders.hpp"
#include "redact/values.hpp"

#include <toml++/toml.h>

#include <map>

namespace annals::redact {
namespace {

using Check = bool (*)(std::string_view);

bool is_random_value(std::string_view value) {
  return looks_random(value) && !is_placeholder(value);
}
bool is_password_value(std::string_view value) {
  return !is_placeholder(value);
}

Rule read_rule(const toml::table& entry) {
  static const std::map<std::string, Tier> tiers{
      {"", Tier::vendor}, {"context", Tier::context}, {"personal", Tier::personal}, {"home", Tier::home}};
  static const std::map<std::string, Check> checks{
      {"", has_a_body}, {"random", is_random_value}, {"password", is_password_value}};
  const auto text = [&](const char* key) { return entry[key].value_or(std::string()); };

  Rule rule{.id = text("id"),
            .kind = entry["kind"].value_or(text("id")),
            .origin = "built-in",
            .tier = tiers.at(text("tier")),
            .caseless = entry["caseless"].value_or(false),
            .shape = shape_named(text("shape")),
            .starts_at_keyword = entry.contains("prefixes"),
            .run = entry["run"].value_or(std::size_t{0}),
            .finder = finder_named(text("finder"))};
  if (const toml::array* keywords = entry[rule.starts_at_keyword ? "prefixes" : "keywords"].as_array()) {
    for (const toml::node& keyword : *keywords) {
      rule.keywords.push_back(keyword.value_or(std::string()));
    }
  }
  rule.screen = screen_of(rule.finder);
  if (rule.finder == nullptr) {
    rule.pattern = std::make_shared<Pattern>(text("regex"), std::nullopt);
    rule.check = checks.at(text("check"));
  }
  if (entry.contains("unless")) {
    rule.unless = std::make_shared<Pattern>(text("unless"));
  }
  return rule;
}

} // namespace

std::vector<Rule> built_in_rules() {
  std::vector<Rule> rules;
  for (const std::string_view file : built_in_rule_files()) {
    const toml::table parsed = toml::parse(file);
    for (const toml::node& entry : *parsed["rule"].as_array()) {
      rules.push_back(read_rule(*entry.as_table()));
    }
  }
  return rules;
}

} // namespace annals::redact
