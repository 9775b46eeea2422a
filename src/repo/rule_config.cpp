#include "io/text.hpp"
#include "repo/config_file.hpp"
#include "repo/dotenv.hpp"
#include "repo/gitleaks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::repo {
namespace {

constexpr std::size_t max_rule_file_bytes = std::size_t{256} << 10;

/// An entry of pii.json under one of these names may lack a regex: it only tunes a detector of abcd.
constexpr std::string_view abcd_detectors =
    "github_pat github_server_token github_oauth github_user_token github_refresh github_pat_finegrained anthropic_key "
    "openai_project_key openai_service_account openai_admin_key openrouter_key openai_legacy_key sk_key_generic "
    "aws_access_key slack_token slack_webhook google_api_key stripe_live_key stripe_test_key npm_token gitlab_pat "
    "huggingface_token digitalocean_token vault_token shopify_token pypi_token sendgrid_key jwt_shaped pem_private_key "
    "rp_session_key harness_session_url harness_attribution_footer net_ipv4 net_ipv6 net_mac net_lan_hostname "
    "net_device_hostname";

void read_pattern(const std::string& name, const ConfigObject& entry, RuleConfig& config) {
  entry.check_keys("regex case_insensitive kind label severity suggestion");
  const std::string regex = entry.string("regex").value_or("");
  const std::string kind = entry.string("kind").value_or("");
  const std::string flags = entry.boolean("case_insensitive").value_or(false) ? "(?mi)" : "(?m)";
  if (!io::trimmed(regex).empty()) {
    config.patterns.push_back({.name = name,
                               .kind = kind.empty() ? name : kind,
                               .regex = {flags + regex, entry.origin_of("regex")},
                               .group = 0});
  } else if (!io::is_listed(name, abcd_detectors)) {
    reject(entry.origin_of("regex"), "a pattern needs a regex that is not empty");
  }
}

void read_pii(const fs::path& root, const ConfigObject& file, RuleConfig& config) {
  file.check_keys("schema_version patterns allow keep secret_files identity_severities skip_dirs skip_path_fragments "
                  "skip_extensions skip_filenames exclude_path_fragments");
  for (const auto& [name, entry] : file.objects("patterns")) {
    read_pattern(name, entry, config);
  }
  const std::vector<Setting> allow = file.strings("allow");
  config.allow.insert(config.allow.end(), allow.begin(), allow.end());
  if (!allow.empty()) {
    config.notices.push_back(
        fmt::format("{} is in force: values that match it are not masked", file.origin_of("allow")));
  }
  for (const Setting& kind : file.strings("keep")) {
    config.keep.push_back(kind);
    config.notices.push_back(fmt::format("{} is in force: {} is not masked", file.origin_of("keep"), kind.value));
  }
  for (const Setting& path : file.strings("secret_files")) {
    if (const auto text = read_config_text(root, path.value, max_rule_file_bytes)) {
      const std::vector<Variable> variables = parse_dotenv(*text, path.value);
      config.variables.insert(config.variables.end(), variables.begin(), variables.end());
    } else {
      // Such files are rarely committed, so a fresh clone has none.
      config.notices.push_back(fmt::format("{}: {} does not exist here, so it adds nothing", path.origin, path.value));
    }
  }
}

void read_gitleaks(const fs::path& root, RuleConfig& config) {
  bool default_enabled = true;
  std::vector<Setting> files;
  for_each_config(root, "gitleaks.json", max_rule_file_bytes, [&](const ConfigObject& file) {
    file.check_keys("schema_version enabled config path");
    const bool enabled = file.boolean("enabled").value_or(true);
    default_enabled = enabled;
    if (const auto path = file.string("config"); path && enabled) {
      if (path->empty()) {
        reject(file.origin_of("config"), "expected the path of a rule file");
      }
      files.push_back({*path, file.origin_of("config")});
    }
    if (!file.string("path").value_or("").empty()) {
      config.notices.push_back(fmt::format("{} is ignored: annals starts no program", file.origin_of("path")));
    }
  });
  if (std::error_code ignored; default_enabled && fs::exists(fs::symlink_status(root / ".gitleaks.toml", ignored))) {
    files.push_back({".gitleaks.toml", ".gitleaks.toml"});
  }
  std::vector<fs::path> loaded;
  for (const Setting& file : files) {
    if (const fs::path path = (root / file.value).lexically_normal(); std::ranges::find(loaded, path) == loaded.end()) {
      loaded.push_back(path);
      load_gitleaks(root, file, config);
    }
  }
}

} // namespace

RuleConfig load_rule_config(const fs::path& root) {
  RuleConfig config;
  for_each_config(root, "pii.json", max_rule_file_bytes,
                  [&](const ConfigObject& file) { read_pii(root, file, config); });
  std::ranges::stable_sort(config.patterns, {}, &PatternSpec::name);
  read_gitleaks(root, config);
  return config;
}

} // namespace annals::repo
