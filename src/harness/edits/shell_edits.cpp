#include "harness/edits/shell_edits.hpp"

#include "harness/edits/diff.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace annals::harness::edits {
namespace {

std::string with_escapes_read(std::string_view spelt) {
  std::string read;
  for (std::size_t at = 0; at < spelt.size(); ++at) {
    const std::size_t escape =
        spelt[at] == '\\' && at + 1 < spelt.size() ? std::string_view("nt\\").find(spelt[at + 1]) : npos;
    read += escape == npos ? spelt[at] : std::string_view("\n\t\\")[escape];
    at += escape == npos ? 0 : 1;
  }
  return read;
}

/// Nothing unless the command spells out what it prints.
std::optional<std::string> printed_by(const ShellCommand& command) {
  const std::vector<std::string>& words = command.words;
  if (words.size() == 1) {
    return words.front() == "cat" ? command.input : std::nullopt;
  }
  if (words.front() == "echo") {
    const std::string said =
        fmt::format("{}", fmt::join(words.begin() + (text::is_listed(words[1], "-e -n") ? 2 : 1), words.end(), " "));
    return words[1] == "-e" ? with_escapes_read(said) : said;
  }
  if (words.front() == "printf" && text::is_listed(words[1], "%s %s\\n")) {
    return fmt::format("{}", fmt::join(words.begin() + 2, words.end(), words[1] == "%s" ? "" : "\n"));
  }
  return words.front() == "printf" && words.size() == 2 ? std::optional(with_escapes_read(words[1])) : std::nullopt;
}

FileEdit written(const std::string& path, std::string_view content, bool appends) {
  return {appends ? FileEdit::Kind::change : FileEdit::Kind::write, path, "", {diff_of("", content)}};
}

std::vector<FileEdit> moves_by(const ShellCommand& command) {
  const std::vector<std::string> paths = operands_of(command);
  std::vector<FileEdit> moves;
  for (std::size_t at = 0; at + 1 < paths.size(); ++at) {
    const std::string from = joined_path("", paths[at]);
    const bool into_folder = paths.size() > 2 || paths.back().ends_with('/') || paths.back().ends_with('.');
    moves.push_back({FileEdit::Kind::change, from,
                     into_folder ? joined_path(paths.back(), std::string(os::name_of(from))) : paths.back()});
  }
  return moves;
}

/// The files that `sed -i` or `perl -i` changes.
std::vector<std::string> changed_in_place(const ShellCommand& command) {
  const auto has_option = [&](char letter) {
    return std::ranges::any_of(command.words, [&](std::string_view word) {
      return word.starts_with('-') && !word.starts_with("--") && !word.starts_with("-M") &&
             text::is_one_of(letter, text::before(word, "."));
    });
  };
  if (!has_option('i') && std::ranges::count(command.words, "--in-place") == 0) {
    return {};
  }
  std::vector<std::string> paths = operands_of(command, "-e -f -pe -pie");
  if (!paths.empty() && !has_option('e') && !has_option('f')) {
    paths.erase(paths.begin()); // The script.
  }
  return paths;
}

std::vector<FileEdit> edits_as_spelt(const ShellCommand& command, bool is_git) {
  const std::string& program = command.words.front();
  const auto has_word = [&](std::string_view words) {
    return std::ranges::any_of(command.words, [&](const std::string& word) { return text::is_listed(word, words); });
  };
  if (text::is_listed(program, is_git ? "apply" : "apply_patch applypatch patch")) {
    return has_word("--check --dry-run --stat -R --reverse")
               ? std::vector<FileEdit>()
               : edits_in_patch(command.input.value_or(command.words.back()));
  }
  if (program == "mv") {
    return moves_by(command);
  }
  std::vector<FileEdit> edits;
  if (program == "rm" && !has_word("--cached")) {
    for (const std::string& path : operands_of(command)) {
      edits.push_back({FileEdit::Kind::remove, path});
    }
  } else if (program == "sed" || program == "perl") {
    for (const std::string& path : changed_in_place(command)) {
      edits.push_back({FileEdit::Kind::change, path});
    }
  } else if (program == "tee" && command.input) {
    for (const std::string& path : operands_of(command)) {
      edits.push_back(written(path, *command.input, has_word("-a --append")));
    }
  } else if (const auto content = command.output.empty() ? std::nullopt : printed_by(command)) {
    edits.push_back(written(command.output, *content, command.appends));
  }
  return edits;
}

} // namespace

std::vector<FileEdit> edits_by(const ShellCommand& command) {
  const std::optional<ShellCommand> git = as_git_command(command);
  const ShellCommand& run = git ? *git : command;
  std::vector<FileEdit> edits = edits_as_spelt(run, git.has_value());
  for (FileEdit& edit : edits) {
    edit.path = joined_path(run.directory, edit.path);
    edit.moved_to = edit.moved_to.empty() ? "" : joined_path(run.directory, edit.moved_to);
  }
  return edits;
}

bool exited_with_error(const Event& result, json::Json entry) {
  // Each harness has its own words or member for it.
  static const RE2 error_code(R"((?i)(exit(ed with)?[ _]?code|"exit)\\*"?:? ?[1-9])");
  return result.failed && RE2::PartialMatch(entry.minified(), error_code);
}

std::vector<FileEdit> edits_before_error(const std::vector<ShellCommand>& commands, const Event& result) {
  static const RE2 complaint(R"((^|[\s/])((ba|z|da)?sh|\(eval\)|cd|mkdir|cat|tee):)");
  const auto opening_end = std::ranges::find_if_not(commands, [](const ShellCommand& command) {
    return text::is_listed(command.words.front(), "set cd mkdir cat tee echo printf");
  });
  std::vector<FileEdit> edits;
  if (opening_end != commands.end() && !RE2::PartialMatch(result.text, complaint)) {
    for (auto command = commands.begin(); command != opening_end; ++command) {
      std::ranges::move(edits_by(*command), std::back_inserter(edits));
    }
  }
  return edits;
}

} // namespace annals::harness::edits
