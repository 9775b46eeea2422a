#include "io/process.hpp"

#include <cerrno>

#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

namespace annals::io {

fs::path own_program() {
  const fs::path real = fs::read_symlink("/proc/self/exe");
  const auto* typed = reinterpret_cast<const char*>(::getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
  const fs::path started = typed != nullptr ? fs::absolute(typed).lexically_normal() : real;
  std::error_code ignored;
  return fs::equivalent(started, real, ignored) ? started : real;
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
  return started && TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) == child && status == 0;
}

} // namespace annals::io
