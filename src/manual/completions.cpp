// Each script finds the command typed so far, and offers its commands or options. Anything else is a file's name.
#include "manual/manual.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace annals::manual {
namespace {

std::string shell_word(std::string_view text) {
  std::string out = "'";
  for (const char c : text) {
    out += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return out + "'";
}

std::vector<std::string> path_words(const Usage& program) {
  std::vector<std::string> paths;
  for (const Usage* command : commands_of(program)) {
    paths.push_back(shell_word(command->path));
  }
  return paths;
}

/// The arms of a `case` that fills the arrays `verbs` and `flags`.
std::string offers(const Usage& program, bool with_help) {
  const auto offer = [with_help](const std::string& name, const std::string& help) {
    return shell_word(with_help ? fmt::format("{}:{}", name, help) : name);
  };
  std::string text;
  for (const Usage* command : commands_of(program)) {
    std::vector<std::string> verbs;
    std::vector<std::string> flags;
    verbs.reserve(command->commands.size());
    for (const Usage& below : command->commands) {
      verbs.push_back(offer(below.name, below.help));
    }
    for (const Parameter& parameter : command->parameters) {
      if (!parameter.is_positional()) {
        flags.push_back(offer(parameter.names.back(), parameter.help));
      }
    }
    text += fmt::format("  {}) verbs=({}) flags=({}) ;;\n", shell_word(command->path), fmt::join(verbs, " "),
                        fmt::join(flags, " "));
  }
  return text;
}

} // namespace

std::string bash_completion(const Usage& program) {
  return fmt::format(R"sh(_annals() {{
  local typed=annals word current=${{COMP_WORDS[COMP_CWORD]}} verbs flags
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$typed $word" in {}) typed+=" $word" ;; esac
  done
  case $typed in
{}  esac
  [[ $current != -* ]] || verbs=("${{flags[@]}}")
  mapfile -t COMPREPLY < <(compgen -W "${{verbs[*]}}" -- "$current")
}}
complete -o default -F _annals annals
)sh",
                     fmt::join(path_words(program), "|"), offers(program, false));
}

std::string zsh_completion(const Usage& program) {
  return fmt::format(R"sh(#compdef annals
local typed=annals word
local -a verbs flags
for word in "${{(@)words[2,CURRENT-1]}}"; do
  case "$typed $word" in {}) typed+=" $word" ;; esac
done
case $typed in
{}esac
if [[ $PREFIX == -* ]]; then
  _describe option flags
elif (($#verbs)); then
  _describe command verbs
else
  _files
fi
)sh",
                     fmt::join(path_words(program), "|"), offers(program, true));
}

std::string fish_completion(const Usage& program) {
  std::string text = fmt::format(R"sh(function __annals_at
    set -l typed annals
    for word in (commandline -opc)[2..]
        contains -- "$typed $word" {}; and set typed "$typed $word"
    end
    test "$typed" = "$argv"
end
)sh",
                                 fmt::join(path_words(program), " "));
  for (const Usage* command : commands_of(program)) {
    const std::string opening = fmt::format("complete -c annals -n '__annals_at {}'", command->path);
    for (const Usage& below : command->commands) {
      text += fmt::format("{} -f -a {} -d {}\n", opening, below.name, shell_word(below.help));
    }
    for (const Parameter& parameter : command->parameters) {
      if (!parameter.is_positional()) {
        text += fmt::format("{} -l {}{} -d {}\n", opening, parameter.names.back().substr(2),
                            parameter.type.empty() ? "" : " -r", shell_word(parameter.help));
      }
    }
  }
  return text;
}

} // namespace annals::manual
