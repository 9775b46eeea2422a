#include "cli/pager.hpp"

#include "cli/console.hpp"
#include "text/terminal.hpp"
#include "text/text.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ; // NOLINT(readability-redundant-declaration): POSIX leaves this to the program

namespace annals::cli {
namespace {

std::atomic<bool> pager_allowed = false;
std::atomic<pid_t> pager_process = 0;
std::atomic<bool> pager_has_stderr = false;
std::array<void (*)(int), NSIG> earlier_handlers{};

/// Empty for no pager.
std::string pager_command() {
  for (const char* variable : {"ANNALS_PAGER", "PAGER"}) {
    if (const char* value = std::getenv(variable)) {
      return std::string(text::trimmed(value) == "cat" ? "" : text::trimmed(value));
    }
  }
  const char* terminal = std::getenv("TERM");
  return terminal == nullptr || std::string_view(terminal) == "dumb" ? "" : "less";
}

/// Runs the pager, and prints the text itself if there is no such program. Only the user's own choice gets the shell's
/// complaint. The shell must outlast an interrupt, as the pager does.
std::string pager_script(const std::string& command) {
  if (command == "less") {
    return "command -v less >/dev/null && exec less; command -p cat";
  }
  return "trap : INT QUIT; " + command + "\ncase $? in 126 | 127) command -p cat ;; esac";
}

/// Returns an error number, or 0.
int spawn_pager(const std::string& command, int input) {
  std::vector<std::string> words{"/bin/sh", "-c", pager_script(command)};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  // Unless the user has set it, less leaves at once if all fits, shows colour, and keeps its text on the screen.
  std::string less = "LESS=FRX";
  std::vector<char*> variables(std::getenv("LESS") == nullptr ? 1 : 0, less.data());
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_DFL); // An ignored signal would stay ignored in the pager.
  pid_t process = 0;
  const int error = ::posix_spawn(&process, arguments.front(), &actions, nullptr, arguments.data(), variables.data());
  std::signal(SIGPIPE, on_closed_pipe);
  ::posix_spawn_file_actions_destroy(&actions);
  pager_process = error == 0 ? process : 0;
  return error;
}

/// If the program ended first, the shell and the pager would both read the keyboard.
void outlast_pager(int number) {
  finish_pager();
  std::signal(number, earlier_handlers[static_cast<std::size_t>(number)]);
  std::raise(number);
}

void open_pager() {
  const std::string command = pager_command();
  std::array<int, 2> ends{};
  if (command.empty() || !prints_to_terminal() || ::pipe(ends.data()) != 0) {
    return;
  }
  screen_columns(); // Measured while stdout is still the terminal.
  std::ranges::for_each(ends, [](int end) { ::fcntl(end, F_SETFD, FD_CLOEXEC); });
  if (const int error = spawn_pager(command, ends[0]); error == 0) {
    ::dup2(ends[1], STDOUT_FILENO);
    pager_has_stderr = is_terminal(STDERR_FILENO) && ::dup2(ends[1], STDERR_FILENO) >= 0;
    for (const int number : {SIGINT, SIGQUIT, SIGTERM}) {
      earlier_handlers.at(static_cast<std::size_t>(number)) = std::signal(number, outlast_pager);
    }
  } else {
    print_to_stderr(fmt::format("annals: cannot run the pager {}: {}\n", text::inert(command),
                                std::generic_category().message(error)));
  }
  std::ranges::for_each(ends, ::close);
}

} // namespace

void allow_pager(bool allowed) {
  pager_allowed = allowed;
}

void start_pager() {
  static std::once_flag once;
  if (pager_allowed) {
    std::call_once(once, open_pager);
  }
}

void finish_pager() {
  if (pager_process == 0) {
    return;
  }
  // The descriptors are replaced and not closed, as other threads may still write to them.
  const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
  for (int output = STDOUT_FILENO; output <= (pager_has_stderr ? STDERR_FILENO : STDOUT_FILENO); ++output) {
    nowhere >= 0 ? ::dup2(nowhere, output) : ::close(output);
  }
  while (::waitpid(pager_process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

} // namespace annals::cli
