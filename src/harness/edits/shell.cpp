#include "harness/edits/shell.hpp"

#include "harness/edits/edits.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"

namespace annals::harness::edits {
namespace {

constexpr std::string_view shell_tools =
    "bash shell exec_command shell_command local_shell container.exec powershell run_shell_command run_terminal_cmd "
    "run_terminal_command_v2 run_in_terminal execute_command run_commands run_command execute";
/// They run the command that follows their own arguments.
constexpr std::string_view wrapping_programs = "timeout nice nohup stdbuf rtk uv poetry pixi bundle nix direnv mise";

/// Removes a here-document's lines, and the line that ends it, from `rest`.
std::string take_document(std::string_view& rest, std::string_view end_word) {
  std::string document;
  for (std::string_view line; !(line = text::take_line(rest)).empty() && text::trimmed(line) != end_word;) {
    document += line;
  }
  return document;
}

class ScriptReader {
public:
  ScriptReader(std::string_view script, std::string directory) : rest_(script), directory_(std::move(directory)) {}

  std::vector<ShellCommand> read() {
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (text::is_one_of(c, " \t\r") || rest_.starts_with("\\\n")) {
        rest_.remove_prefix(c == '\\' ? 2 : 1);
      } else if (c == '#') {
        rest_.remove_prefix(text::before(rest_, "\n").size());
      } else if (c == '<' || c == '>' || (text::is_one_of(c, "12&") && rest_.substr(1).starts_with('>'))) {
        read_redirection();
      } else if (text::is_one_of(c, ";&|()\n")) {
        read_separator();
      } else {
        add_word(take_word());
      }
    }
    end_command();
    for (const std::size_t index : piped_) {
      if (index + 1 < commands_.size() && commands_[index].words == std::vector<std::string>{"cat"}) {
        commands_[index + 1].input = commands_[index].input;
      }
    }
    return std::move(commands_);
  }

private:
  void add_word(std::string word) {
    const std::string_view name = text::before(word, "=");
    if (!current_.words.empty()) {
      current_.words.push_back(std::move(word));
    } else if (!text::is_listed(word, "if then else elif do while until ! { } time env command sudo exec") &&
               (name.size() == word.size() || !std::ranges::all_of(name, text::is_word))) {
      current_.words.emplace_back(os::name_of(word));
    }
  }

  void end_command() {
    ShellCommand command = std::exchange(current_, {});
    if (command.words.empty()) {
      return;
    }
    command.directory = directory_;
    if (text::is_listed(command.words.front(), "cd pushd")) {
      directory_ = command.words.size() == 1 ? "~" : joined_path(directory_, command.words.back());
      directory_ = command.words.back() == "-" ? previous_ : directory_;
      previous_ = command.directory;
    } else if (command.words.front() == "popd") {
      directory_ = previous_;
    }
    commands_.push_back(std::move(command));
  }

  void read_separator() {
    const char c = rest_.front();
    const bool is_double = text::is_one_of(c, "&|") && rest_.substr(1).starts_with(c);
    rest_.remove_prefix(is_double ? 2 : 1);
    if (c == '|' && !is_double) {
      piped_.push_back(commands_.size());
    }
    end_command();
    if (c == '(') {
      outer_.push_back(directory_);
    } else if (c == ')' && !outer_.empty()) {
      directory_ = outer_.back();
      outer_.pop_back();
    } else if (c == '\n') {
      for (const auto& [index, end_word] : std::exchange(awaited_, {})) {
        if (std::string document = take_document(rest_, end_word); index < commands_.size()) {
          commands_[index].input = std::move(document);
        }
      }
    }
  }

  void read_redirection() {
    const std::string_view sign = rest_.substr(0, rest_.find_first_not_of("<>&-|", 1));
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t", sign.size()), rest_.size()));
    std::string word = take_word();
    if (sign == "<<<") {
      current_.input = word + "\n";
    } else if (sign.starts_with("<<")) {
      awaited_.emplace_back(commands_.size(), std::move(word));
    } else if (text::is_listed(sign, "> >> >| 1> 1>>") && !word.starts_with("/dev/")) {
      current_.output = std::move(word);
      current_.appends = sign.ends_with(">>");
    }
  }

  /// "$(cat <<EOF ...)", in which models give a commit's message, stands for its text. Any other stays as it is.
  std::string take_substitution() {
    std::string found;
    if (const std::string_view start = rest_.substr(0, 12);
        start.starts_with("$(cat <<") || start.starts_with("$(cat<<")) {
      std::string end_word(text::after(text::take_line(rest_), "<<"));
      std::erase_if(end_word, [](char c) { return !text::is_word(c); });
      found = text::trimmed(take_document(rest_, end_word));
      rest_ = text::after(rest_, ")");
      return found;
    }
    for (int depth = 0; !rest_.empty() && (depth > 0 || found.size() < 2); rest_.remove_prefix(1)) {
      depth += static_cast<int>(rest_.front() == '(') - static_cast<int>(rest_.front() == ')');
      found += rest_.front();
    }
    return found;
  }

  std::string take_word() {
    std::string word;
    for (bool is_quoted = false; !rest_.empty() && (is_quoted || !text::is_one_of(rest_.front(), " \t\r\n;&|()<>"));) {
      const char c = rest_.front();
      if (rest_.starts_with("$(")) {
        word += take_substitution();
      } else if (c == '\'' && !is_quoted) {
        word += text::before(rest_.substr(1), "'");
        rest_ = text::after(rest_.substr(1), "'");
      } else if (c == '\\' && rest_.size() > 1 &&
                 text::is_one_of(rest_[1], is_quoted ? "\"\\$`\n" : "\"\\$`\n '();&|<>")) {
        word += rest_[1] == '\n' ? "" : rest_.substr(1, 1);
        rest_.remove_prefix(2);
      } else {
        is_quoted = is_quoted != (c == '"');
        word += c == '"' ? "" : rest_.substr(0, 1);
        rest_.remove_prefix(1);
      }
    }
    return word;
  }

  std::string_view rest_;
  std::string directory_;
  std::string previous_;           ///< For `cd -`.
  std::vector<std::string> outer_; ///< The directory outside each open subshell.
  ShellCommand current_;
  std::vector<ShellCommand> commands_;
  std::vector<std::size_t> piped_;                           ///< The commands that a pipe follows.
  std::vector<std::pair<std::size_t, std::string>> awaited_; ///< Each here-document's command and end word.
};

} // namespace

const std::string* argument_of(const Event& call, std::string_view names) {
  const auto found = std::ranges::find_if(call.arguments,
                                          [&](const auto& argument) { return text::is_listed(argument.first, names); });
  return found == call.arguments.end() ? nullptr : &found->second;
}

std::string_view tool_of(const Event& call) {
  const std::string_view tool = call.tool;
  const std::size_t end = tool.rfind("__");
  return end != npos && text::is_listed(tool.substr(0, end), "developer mcp__filesystem mcp__acp")
             ? tool.substr(end + 2)
             : tool;
}

std::vector<ShellCommand> commands_of(const Event& call) {
  const bool is_users = call.kind == Event::Kind::message && call.speaker == "user" && call.text.starts_with("! ");
  if (!is_users && (call.kind != Event::Kind::call || !text::is_listed(tool_of(call), shell_tools))) {
    return {};
  }
  const std::string* named = argument_of(call, "workdir cwd directory dir_path working_directory");
  const std::string directory = named != nullptr ? *named : "";
  std::vector<ShellCommand> outer;
  json::Parser parser;
  if (const std::string* listed = argument_of(call, "command"); listed != nullptr && listed->starts_with("[\"")) {
    if (std::vector<std::string> words = parser.parse(*listed).strings(); !words.empty()) {
      words.front().erase(0, words.front().rfind('/') + 1);
      outer.push_back({std::move(words), directory});
    }
  }
  if (outer.empty()) {
    outer = ScriptReader(std::string_view(call.text).substr(is_users ? 2 : 0), directory).read();
  }
  std::vector<ShellCommand> commands;
  for (ShellCommand& command : outer) {
    if (command.words.size() == 3 && text::is_listed(command.words[1], "-c -lc -command") &&
        text::is_listed(command.words[0], "sh bash zsh pwsh powershell powershell.exe")) {
      std::ranges::move(ScriptReader(command.words[2], command.directory).read(), std::back_inserter(commands));
    } else {
      commands.push_back(std::move(command));
    }
  }
  return commands;
}

std::optional<ShellCommand> as_git_command(const ShellCommand& command) {
  const auto program =
      std::ranges::find_if(command.words, [](std::string_view word) { return text::is_listed(word, "git git.exe"); });
  // An option comes first where `env` or `sudo` had one.
  const std::string& first = command.words.front();
  if (program == command.words.end() ||
      (program != command.words.begin() && !first.starts_with('-') && !text::is_listed(first, wrapping_programs))) {
    return std::nullopt;
  }
  ShellCommand git = command;
  auto at = static_cast<std::size_t>(program - command.words.begin()) + 1;
  for (; at + 1 < git.words.size() && git.words[at].starts_with('-'); ++at) {
    if (git.words[at] == "-C") {
      git.directory = joined_path(git.directory, git.words[at + 1]);
    }
    at += text::is_listed(git.words[at], "-c --git-dir --work-tree") ? 1U : 0U;
  }
  git.words.erase(git.words.begin(), git.words.begin() + static_cast<std::ptrdiff_t>(at));
  return git.words.empty() ? std::nullopt : std::optional(std::move(git));
}

std::vector<std::string> operands_of(const ShellCommand& command, std::string_view valued) {
  std::vector<std::string> operands;
  for (std::size_t at = 1; at < command.words.size(); ++at) {
    if (const std::string& word = command.words[at]; word.starts_with('-')) {
      at += std::ranges::count(text::split(valued, ' '), word) > 0 ? 1U : 0U;
    } else if (!word.empty()) {
      operands.push_back(word);
    }
  }
  return operands;
}

} // namespace annals::harness::edits
