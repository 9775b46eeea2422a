#include "os/process.hpp"

#include "os/system.hpp"
#include "text/text.hpp"

#include <array>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ; // NOLINT(readability-redundant-declaration): in POSIX no header declares it

namespace annals::os {
namespace {

const char* invocation = "annals";

class Pipe {
public:
  Pipe() {
    if (!open_pipe(ends_)) {
      throw_errno("system-error", "a pipe");
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close_writing();
    ::close(ends_[0]);
  }

  [[nodiscard]] int reading() const { return ends_[0]; }
  [[nodiscard]] int writing() const { return ends_[1]; }
  void close_writing() {
    if (ends_[1] >= 0) {
      ::close(std::exchange(ends_[1], -1));
    }
  }

private:
  std::array<int, 2> ends_{};
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> changed_environment(const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  std::ranges::copy_if(changes, std::back_inserter(variables),
                       [](const auto& change) { return text::contains(change, "="); });
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    const auto is_changed = [&](const std::string& change) {
      return text::before(change, "=") == text::before(*variable, "=");
    };
    if (std::ranges::none_of(changes, is_changed)) {
      variables.emplace_back(*variable);
    }
  }
  return variables;
}

/// Reads both pipes to their ends. Returns false as soon as one has given more than `limit`.
bool drain(std::array<Pipe, 2>& pipes, const std::array<std::string*, 2>& texts, std::size_t limit) {
  std::ranges::for_each(pipes, &Pipe::close_writing);
  std::array<pollfd, 2> open{{{pipes[0].reading(), POLLIN, 0}, {pipes[1].reading(), POLLIN, 0}}};
  std::array<char, 16384> block{};
  while ((open[0].fd >= 0 || open[1].fd >= 0) && retried([&] { return ::poll(open.data(), open.size(), -1); }) > 0) {
    for (std::size_t which = 0; which < open.size(); ++which) {
      pollfd& end = open.at(which);
      if (end.revents == 0) {
        continue;
      }
      const ssize_t count = retried([&] { return ::read(end.fd, block.data(), block.size()); });
      if (count <= 0) {
        end.fd = -1;
      } else if (texts.at(which)->append(block.data(), static_cast<std::size_t>(count)).size() > limit) {
        return false;
      }
    }
  }
  return true;
}

} // namespace

void note_invocation(const char* first_argument) {
  invocation = first_argument != nullptr ? first_argument : invocation;
}

fs::path own_program() {
  return own_program(invocation);
}

ProgramOutput output_of(std::vector<std::string> words, const std::vector<std::string>& environment,
                        std::size_t limit) {
  std::array<Pipe, 2> pipes;
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, pipes[0].writing(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, pipes[1].writing(), STDERR_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  std::vector<std::string> variables = changed_environment(environment);
  pid_t child = 0;
  const bool started = ::posix_spawnp(&child, words.at(0).c_str(), &actions, nullptr, pointers_to(words).data(),
                                      pointers_to(variables).data()) == 0;
  ::posix_spawn_file_actions_destroy(&actions);
  ProgramOutput output;
  if (!started) {
    return output;
  }
  if (!drain(pipes, {&output.out, &output.err}, limit)) {
    ::kill(child, SIGKILL);
  }
  // POSIX lets posix_spawn succeed for a missing program and leave a child that exits so, as it does under an emulator.
  constexpr int not_started = 127;
  int status = 0;
  if (retried([&] { return ::waitpid(child, &status, 0); }) == child && WIFEXITED(status) &&
      WEXITSTATUS(status) != not_started && output.out.size() <= limit) {
    output.exit = WEXITSTATUS(status);
  }
  return output;
}

} // namespace annals::os
