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
bool is_secret_name(std::string_view name) {
  return promise_of(name) != Promise::nothing;
}

Finder finder_named(const std::string& name) {
  static const std::map<std::string, Finder> finders{{"", nullptr},
                                                     {"private-key", find_private_key},
                                                     {"assignment", find_assignment},
                                                     {"seed-phrase", find_seed_phrase},
                                                     {"recovery-code", find_recovery_codes},
                                                     {"login-pair", find_login_pair},
                                                     {"home", find_any_home},
                                                     {"email", find_email},
                                                     {"ipv4", find_ipv4},
                                                     {"ipv6", find_ipv6},
                                                     {"mac-address", find_mac_address},
                                                     {"lan-hostname", find_lan_hostname},
                                                     {"card-number", find_card_number},
                                                     {"iban", find_iban},
                                                     {"phone-number", find_phone_number},
                                                     {"labelled-phone", find_labelled_phone},
                                                     {"labelled-account", find_labelled_account},
                                                     {"labelled-national-id", find_labelled_national_id}};
  return finders.at(name);
}

Respeller respeller_named(const std::string& name) {
  static const std::map<std::string, Respeller> respellers{
      {"", nullptr}, {"arguments", respell_arguments}, {"object", respell_object}};
  return respellers.at(name);
}

std::optional<Shape> shape_named(const std::string& name) {
  static const std::map<std::string, std::optional<Shape>> shapes{{"", std::nullopt},
                                                                  {"at-sign", Shape::at_sign},
                                                                  {"dotted-digits", Shape::dotted_digits},
                                                                  {"colon-groups", Shape::colon_groups},
                                                                  {"hex-pairs", Shape::hex_pairs},
                                                                  {"long-number", Shape::long_number},
                                                                  {"phone-number", Shape::phone_number},
                                                                  {"iban", Shape::iban},
                                                                  {"starred-hex", Shape::starred_hex}};
  return shapes.at(name);
}

Prefilter prefilter_named(const std::string& name) {
  static const std::map<std::string, Prefilter> prefilters{{"", nullptr},
                                                           {"end-of-name", may_end_a_name},
                                                           {"start-of-label", may_start_a_label},
                                                           {"in-url", may_lie_in_url},
                                                           {"user-follows", may_precede_url_user}};
  return prefilters.at(name);
}

std::vector<std::string> strings_at(const toml::table& entry, const char* key) {
  std::vector<std::string> strings;
  if (const toml::array* array = entry[key].as_array()) {
    for (const toml::node& item : *array) {
      strings.push_back(item.value_or(std::string()));
    }
  }
  return strings;
}

Rule read_rule(const toml::table& entry) {
  static const std::map<std::string, Tier> tiers{
      {"", Tier::vendor}, {"context", Tier::context}, {"personal", Tier::personal}, {"home", Tier::home}};
  static const std::map<std::string, Check> checks{
      {"", has_a_body}, {"random", is_random_value}, {"password", is_password_value}, {"name", is_secret_name}};
  const auto text = [&](const char* key) { return entry[key].value_or(std::string()); };

  Rule rule{.id = text("id"),
            .kind = entry["kind"].value_or(text("id")),
            .origin = "built-in",
            .tier = tiers.at(text("tier")),
            .caseless = entry["caseless"].value_or(false),
            .shape = shape_named(text("shape")),
            .starts_at_keyword = entry.contains("prefixes"),
            .run = entry["run"].value_or(std::size_t{0}),
            .prefilter = prefilter_named(text("prefilter")),
            .finder = finder_named(text("finder")),
            .respell = respeller_named(text("respell"))};
  rule.keywords = strings_at(entry, rule.starts_at_keyword ? "prefixes" : "keywords");
  rule.asks = entry["asks"].value_or(false);
  if (rule.tier == Tier::vendor && rule.starts_at_keyword && rule.finder == nullptr) {
    rule.samples = strings_at(entry, "match");
  }
  if (entry.contains("regex")) {
    rule.pattern = std::make_shared<Pattern>(text("command") + text("regex"), std::nullopt);
    rule.further = entry.contains("command") ? std::make_shared<Pattern>(text("regex"), std::nullopt) : nullptr;
    rule.opens_word = rule.starts_at_keyword && rule.pattern->source().starts_with("\\b");
    rule.check = checks.at(text("check"));
  }
  if (entry.contains("unless")) {
    rule.unless = std::make_shared<Pattern>(text("unless"));
  }
  return rule;
}

void visit_entries(const std::function<void(const toml::table&)>& visit) {
  for (const std::string_view file : built_in_rule_files()) {
    const toml::table parsed = toml::parse(file);
    for (const toml::node& entry : *parsed["rule"].as_array()) {
      visit(*entry.as_table());
    }
  }
}

} // namespace

std::vector<Rule> built_in_rules() {
  std::vector<Rule> rules;
  visit_entries([&](const toml::table& entry) { rules.push_back(read_rule(entry)); });
  return rules;
}

std::set<std::string> built_in_kinds() {
  std::set<std::string> kinds;
  visit_entries([&](const toml::table& entry) {
    kinds.insert(read_rule(entry).kind);
    std::ranges::copy(strings_at(entry, "also"), std::inserter(kinds, kinds.end()));
  });
  return kinds;
}

} // namespace annals::redact
