#include "repo/config.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::repo {
namespace {

void add_label(Setting& setting, const std::string& label) {
  setting.origin.insert(0, label);
}

void add_label(Variable& variable, const std::string& label) {
  add_label(variable.setting, label);
}

void add_label(PatternSpec& pattern, const std::string& label) {
  add_label(pattern.regex, label);
  for (AllowlistSpec& list : pattern.allowlists) {
    std::ranges::for_each(list.regexes, [&](Setting& regex) { add_label(regex, label); });
  }
}

template <typename Item>
std::vector<Item> add_missing(std::vector<Item>& items, std::vector<Item> others, const std::string& label) {
  std::erase_if(others, [&](const Item& other) { return std::ranges::find(items, other) != items.end(); });
  std::ranges::for_each(others, [&](Item& other) { add_label(other, label); });
  items.insert(items.end(), others.begin(), others.end());
  return others;
}

} // namespace

RuleConfig RuleConfig::add_rules(const RuleConfig& other, const std::string& label) {
  RuleConfig added{.patterns = add_missing(patterns, other.patterns, label),
                   .gitleaks_rules = add_missing(gitleaks_rules, other.gitleaks_rules, label),
                   .secret_files = add_missing(secret_files, other.secret_files, label),
                   .variables = add_missing(variables, other.variables, label),
                   .found_variables = add_missing(found_variables, other.found_variables, label)};
  std::ranges::stable_sort(patterns, {}, &PatternSpec::name);
  return added;
}

void reject(const std::string& origin, const std::string& problem) {
  throw Error("bad-config", origin + ": " + problem);
}

} // namespace annals::repo
