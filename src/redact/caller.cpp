#include "redact/caller.hpp"

#include "io/text.hpp"
#include "redact/finders/finders.hpp"

namespace annals::redact {
namespace {

/// Logins and one-word git names that are also ordinary words, or words of a transcript's structure.
constexpr std::string_view role_names =
    "root admin administrator user users home dev developer test tester testing ubuntu debian runner node app guest "
    "build builder deploy docker vagrant vscode codespace git github gitlab jenkins bot agent assistant system claude "
    "codex copilot gemini annals name unknown default local main text tool message author demo example sandbox work";

} // namespace

void add_caller_rules(const Caller& caller, std::vector<Rule>& rules) {
  std::string home = fs::path(caller.home).lexically_normal();
  home.erase(home.find_last_not_of('/') + 1);
  const std::string login = fs::path(home).filename();
  // /root names nobody, and it opens every Codex agent path.
  if (home.starts_with('/') && home != "/root") {
    std::string dashed = home;
    std::ranges::replace_if(dashed, [](char c) { return !io::is_alnum(c); }, '-');
    for (const std::string& spelling : {home, dashed}) {
      rules.push_back(literal_rule("own-home-folder", "home-folder", "HOME", Tier::home, find_own_home, spelling));
    }
  }
  if (login.size() >= 3 && !io::is_listed(login, role_names)) {
    std::ranges::find(rules, &find_any_home, &Rule::finder)->literal = login;
  }
  for (const std::string& email : caller.git.emails) {
    if (email.size() >= 5 && io::contains(email, "@")) {
      rules.push_back(literal_rule("git-email", "email", "git identity", Tier::personal, find_name, email));
    }
  }
  for (const std::string& name : caller.git.names) {
    if (name.size() >= 3 && !io::is_listed(name, role_names)) {
      rules.push_back(literal_rule("git-name", "git-name", "git identity", Tier::personal, find_name, name));
      rules.back().caseless = io::contains(name, " "); // "Mark" is a name, and "mark" a word.
    }
  }
}

} // namespace annals::redact
