#include "io/process.hpp"

#include "io/system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char** environ; // NOLINT(readability-redundant-declaration): in POSIX no header declares it

namespace annals::io {
namespace {

const char* invocation = "annals";

} // namespace

void note_invocation(const char* first_argument) {
  invocation = first_argument != nullptr ? first_argument : invocation;
}

fs::path own_program() {
  return own_program(invocation);
}

bool succeeds(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) {
    arguments[at] = words[at].data();
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    ::posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const bool started = ::posix_spawnp(&child, words.at(0).c_str(), &actions, nullptr, arguments.data(), environ) == 0;
  ::posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  return started && retried([&] { return ::waitpid(child, &status, 0); }) == child && status == 0;
}

} // namespace annals::io
