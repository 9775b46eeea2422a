// POSIX cannot give a name to a file that has lost its last one. So a draft is unlinked at once, which lets it vanish
// with a crash, and is copied when it is named.
#include "io/interruption.hpp"
#include "io/system.hpp"

#include <algorithm>
#include <ranges>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

namespace annals::io {
namespace {

/// Creates a private file in `directory`, and sets `name`.
int open_passing(const fs::path& directory, std::string& name) {
  name = (directory / passing_name).native() + ".XXXXXX";
  return ::mkostemp(name.data(), O_CLOEXEC);
}

bool copy_durably(int from, int to) {
  struct stat status{};
  if (::fstat(from, &status) != 0) {
    return false;
  }
  std::string block(std::size_t{128} << 10, '\0');
  for (off_t at = 0; at < status.st_size;) {
    const ssize_t count = retried([&] { return ::pread(from, block.data(), block.size(), at); });
    if (count <= 0 || !write_all(to, {block.data(), static_cast<std::size_t>(count)})) {
      return false;
    }
    at += count;
  }
  [[maybe_unused]] const int refused = ::fchown(to, status.st_uid, status.st_gid);
  return ::fchmod(to, status.st_mode & permission_bits) == 0 && ::fsync(to) == 0;
}

} // namespace

int open_unnamed(const fs::path& directory) {
  const Uninterrupted while_it_has_a_name;
  std::string name;
  const int descriptor = open_passing(directory, name);
  if (descriptor >= 0) {
    ::unlink(name.c_str());
  }
  return descriptor;
}

bool name_unnamed(int descriptor, const fs::path& name) {
  const Uninterrupted while_the_copy_has_a_passing_name;
  std::string passing;
  const int copy = open_passing(name.parent_path(), passing);
  if (copy < 0) {
    return false;
  }
  const bool named = copy_durably(descriptor, copy) && ::link(passing.c_str(), name.c_str()) == 0;
  const int cause = errno;
  ::close(copy);
  ::unlink(passing.c_str());
  errno = cause;
  return named;
}

void begin_writeback(int /*descriptor*/) {}

void will_fill(void* /*memory*/, std::size_t /*bytes*/) {}

std::size_t last_newline(std::string_view text) {
  return text.rfind('\n');
}

unsigned usable_cores() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

fs::path own_program(const std::string& first_argument) {
  const char* folders = first_argument.find('/') == std::string::npos ? std::getenv("PATH") : nullptr;
  for (const auto folder : std::string_view(folders != nullptr ? folders : "") | std::views::split(':')) {
    const fs::path path = fs::path(std::string(folder.begin(), folder.end())) / first_argument;
    if (std::error_code ignored; ::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored)) {
      return fs::absolute(path).lexically_normal();
    }
  }
  return fs::absolute(first_argument).lexically_normal();
}

} // namespace annals::io
