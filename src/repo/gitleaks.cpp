#include "repo/gitleaks.hpp"

#include "io/text.hpp"
#include "repo/config_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

namespace annals::repo {
namespace {

constexpr std::size_t max_gitleaks_bytes = std::size_t{1} << 20;
constexpr int max_extend_depth = 8;

/// A TOML table whose keys match in any letter case, as they do in gitleaks.
struct Table {
  const toml::table& table;
  std::string origin;

  [[nodiscard]] const toml::node* find(std::string_view key) const {
    for (const auto& [name, node] : table) {
      if (io::equal_caseless(name.str(), key)) {
        return &node;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::string origin_of(std::string_view key) const { return fmt::format("{}: {}", origin, key); }

  void check_keys(std::string_view known) const {
    for (const auto& [name, node] : table) {
      if (!io::is_listed(name.str(), known)) {
        reject(origin_of(name.str()), fmt::format("annals cannot honour this key; it knows: {}", known));
      }
    }
  }

  template <typename T>
  [[nodiscard]] std::optional<T> get(std::string_view key) const {
    const toml::node* node = find(key);
    if (node != nullptr && !node->value<T>()) {
      reject(origin_of(key), "the value has the wrong type");
    }
    return node != nullptr ? node->value<T>() : std::nullopt;
  }

  [[nodiscard]] std::string text(std::string_view key) const { return get<std::string>(key).value_or(""); }

  /// The items of the array at `key`, or the one value there.
  [[nodiscard]] std::vector<const toml::node*> nodes(std::string_view key) const {
    std::vector<const toml::node*> result;
    if (const toml::node* node = find(key); node != nullptr && node->is_array()) {
      for (const toml::node& item : *node->as_array()) {
        result.push_back(&item);
      }
    } else if (node != nullptr) {
      result.push_back(node);
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> strings(std::string_view key) const {
    std::vector<std::string> result;
    for (const toml::node* node : nodes(key)) {
      result.push_back(node->value_or(std::string()));
      if (result.back().empty()) {
        reject(origin_of(key), "expected strings that are not empty");
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Table> tables(std::string_view key) const {
    std::vector<Table> result;
    for (const toml::node* node : nodes(key)) {
      if (!node->is_table()) {
        reject(origin_of(key), "expected a table");
      }
      result.push_back({*node->as_table(), origin_of(key)});
    }
    return result;
  }

  [[nodiscard]] std::vector<Table> allowlists() const {
    std::vector<Table> result = tables("allowlist");
    std::ranges::copy(tables("allowlists"), std::back_inserter(result));
    return result;
  }
};

class Loader {
public:
  Loader(const fs::path& root, std::vector<std::string>& notices) : root_(root), notices_(notices) {}

  void load(const Setting& file, int depth) {
    const std::optional<std::string> text = read_config_text(root_, file.value, max_gitleaks_bytes);
    if (!text || depth > max_extend_depth) {
      reject(file.origin, text ? "the files extend each other in a circle" : file.value + " does not exist");
    }
    toml::table parsed;
    try {
      parsed = toml::parse(*text);
    } catch (const toml::parse_error& error) {
      reject(file.value, fmt::format("not valid TOML at line {}, column {}", error.source().begin.line,
                                     error.source().begin.column));
    }
    const Table top{parsed, file.value};
    top.check_keys("title description minVersion extend rules allowlist allowlists");
    for (const Table& extend : top.tables("extend")) {
      read_extend(extend, depth);
    }
    for (const Table& rule : top.tables("rules")) {
      read_rule({rule.table, fmt::format("{}: rule {}", file.value, rule.text("id"))});
    }
    for (const Table& list : top.allowlists()) {
      if (auto spec = read_allowlist(list)) {
        shared_allowlists_.emplace_back(std::move(*spec), list.strings("targetRules"));
      }
    }
  }

  std::vector<PatternSpec> finish(const std::string& file) {
    for (const auto& [allowlist, targets] : shared_allowlists_) {
      for (PatternSpec& rule : rules_) {
        if (targets.empty() || std::ranges::find(targets, rule.name) != targets.end()) {
          rule.allowlists.push_back(allowlist);
        }
      }
    }
    const auto notice = [&](const std::vector<std::string>& names, std::string_view what) {
      if (!names.empty()) {
        notices_.push_back(fmt::format("{}: {}: {}", file, what, fmt::join(names, ", ")));
      }
    };
    notice(path_only_, "these rules match only a path, so they cannot apply to a transcript");
    notice(path_limited_, "a transcript has no path, so these rules apply everywhere");
    notice(default_tweaks_, "these entries adjust gitleaks' default rules, so they have no effect");
    if (ignored_allowlists_ > 0) {
      notices_.push_back(
          fmt::format("{}: the paths and commits of {} allowlist(s) cannot apply to a transcript, and spare nothing",
                      file, ignored_allowlists_));
    }
    return std::move(rules_);
  }

private:
  void read_extend(const Table& extend, int depth) {
    extend.check_keys("path useDefault disabledRules");
    if (extend.get<bool>("useDefault").value_or(false)) {
      extends_default_ = true;
      notices_.push_back(extend.origin_of("useDefault: annals' built-in rules stand in for gitleaks' default rules"));
    }
    if (const std::string path = extend.text("path"); !path.empty()) {
      load({path, extend.origin_of("path")}, depth + 1);
    }
    for (const std::string& name : extend.strings("disabledRules")) {
      if (std::erase_if(rules_, [&](const PatternSpec& rule) { return rule.name == name; }) == 0) {
        default_tweaks_.push_back(name);
      }
    }
  }

  void read_rule(const Table& entry) {
    entry.check_keys("id description regex secretGroup entropy keywords path tags skipReport allowlist allowlists");
    const std::string id = entry.text("id");
    const std::string regex = entry.text("regex");
    const bool has_path = !entry.text("path").empty();
    if (io::trimmed(id).empty()) {
      reject(entry.origin_of("id"), "a rule needs an id");
    }
    // An entry with the id of an earlier rule amends that rule, unless both have a regex of their own in one file.
    auto rule = std::ranges::find(rules_, id, &PatternSpec::name);
    if (rule == rules_.end() && regex.empty()) {
      if (!has_path && !extends_default_) {
        reject(entry.origin_of("regex"), "a rule needs a regex that is not empty");
      }
      (has_path ? path_only_ : default_tweaks_).push_back(id);
      return;
    }
    if (rule == rules_.end() || (!regex.empty() && rule->regex.origin == entry.origin_of("regex"))) {
      rule = rules_.insert(rules_.end(), PatternSpec{.name = id, .kind = id});
    }
    if (has_path) {
      path_limited_.push_back(id);
    }
    if (!regex.empty()) {
      rule->regex = {regex, entry.origin_of("regex")};
    }
    if (const int group = entry.get<int>("secretGroup").value_or(0); group != 0) {
      rule->group = group;
    }
    rule->min_entropy = entry.get<double>("entropy").value_or(rule->min_entropy);
    if (std::isnan(rule->min_entropy) || rule->min_entropy >= 8) {
      reject(entry.origin_of("entropy"), "no text has 8 bits a byte or more, so the rule could never match");
    }
    std::ranges::copy(entry.strings("keywords"), std::back_inserter(rule->keywords));
    for (const Table& list : entry.allowlists()) {
      if (auto spec = read_allowlist(list)) {
        rule->allowlists.push_back(std::move(*spec));
      }
    }
  }

  /// Nothing if the list can never spare a finding in a transcript.
  std::optional<AllowlistSpec> read_allowlist(const Table& list) {
    list.check_keys("description condition regexTarget regexes stopwords paths files commits targetRules");
    const std::string condition = list.text("condition");
    const std::string target = io::lowered(list.text("regexTarget"));
    if (!condition.empty() && !io::is_listed(condition, "and && or ||")) {
      reject(list.origin_of("condition"), R"(expected "AND" or "OR")");
    }
    if (!target.empty() && !io::is_listed(target, "secret match line")) {
      reject(list.origin_of("regexTarget"), R"(expected "secret", "match" or "line")");
    }
    AllowlistSpec spec{.needs_all = io::is_listed(condition, "and &&")};
    if (target == "match" || target == "line") {
      spec.target = target == "match" ? AllowlistSpec::Target::match : AllowlistSpec::Target::line;
    }
    for (const std::string& regex : list.strings("regexes")) {
      spec.regexes.push_back({regex, list.origin_of("regexes")});
    }
    std::ranges::transform(list.strings("stopwords"), std::back_inserter(spec.stopwords), io::lowered);
    const bool names_files =
        !list.nodes("paths").empty() || !list.nodes("files").empty() || !list.nodes("commits").empty();
    ignored_allowlists_ += names_files ? 1 : 0;
    if ((names_files && spec.needs_all) || (spec.regexes.empty() && spec.stopwords.empty())) {
      return std::nullopt;
    }
    return spec;
  }

  const fs::path& root_;
  std::vector<std::string>& notices_;
  std::vector<PatternSpec> rules_;
  std::vector<std::pair<AllowlistSpec, std::vector<std::string>>> shared_allowlists_;
  std::vector<std::string> path_only_;
  std::vector<std::string> path_limited_;
  std::vector<std::string> default_tweaks_;
  int ignored_allowlists_ = 0;
  bool extends_default_ = false;
};

} // namespace

void load_gitleaks(const fs::path& root, const Setting& file, RuleConfig& config) {
  Loader loader(root, config.notices);
  loader.load(file, 0);
  std::ranges::move(loader.finish(file.value), std::back_inserter(config.gitleaks_rules));
}

} // namespace annals::repo
