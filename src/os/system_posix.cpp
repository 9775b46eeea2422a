#include "os/system.hpp"
#include "os/unlinked_file.hpp"

#include <algorithm>
#include <ranges>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

namespace annals::os {

int open_unnamed(const fs::path& directory) {
  return open_unlinked(directory);
}

bool name_unnamed(int descriptor, const fs::path& name) {
  return name_copy(descriptor, name);
}

bool sync_to_disk(int descriptor) {
#ifdef F_FULLFSYNC
  // On macOS fsync leaves the bytes in the drive's cache. That is enough for a file without a name, since naming it
  // syncs a copy, and it is all that some network file systems can do.
  if (struct stat status{}; ::fstat(descriptor, &status) != 0 || status.st_nlink > 0) {
    if (retried([&] { return ::fcntl(descriptor, F_FULLFSYNC); }) != -1) {
      return true;
    }
    if (errno != ENOTSUP && errno != EOPNOTSUPP && errno != ENOTTY && errno != EINVAL) {
      return false;
    }
  }
#endif
  return ::fsync(descriptor) == 0;
}

bool can_sync_whole_file_system(int /*descriptor*/) {
  return false;
}

bool sync_whole_file_system(int /*descriptor*/) {
  return false;
}

bool was_written_back(int descriptor) {
  return sync_to_disk(descriptor);
}

bool open_pipe(std::array<int, 2>& ends) {
  return ::pipe(ends.data()) == 0 &&
         std::ranges::all_of(ends, [](int end) { return ::fcntl(end, F_SETFD, FD_CLOEXEC) == 0; });
}

void begin_writeback(int /*descriptor*/) {}

void will_fill(void* /*memory*/, std::size_t /*bytes*/) {}

void keep_freed_memory() {}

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

} // namespace annals::os
