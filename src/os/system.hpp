// What Linux does better than POSIX. The build takes one of system_linux.cpp and system_posix.cpp.
#pragma once

#include "os/file.hpp"

#include <array>
#include <cerrno>

namespace annals::os {

/// Repeats a system call for as long as it fails with EINTR.
template <typename Call>
auto retried(const Call& call) {
  auto result = call();
  while (result == -1 && errno == EINTR) {
    result = call();
  }
  return result;
}

/// A private file on the file system of `directory`, with no name. Returns its descriptor, or -1 and sets errno.
int open_unnamed(const fs::path& directory);

/// Gives an unnamed file a name, which must be free. If the file was synced, its content under the name is durable too.
/// Returns false and sets errno on failure.
bool name_unnamed(int descriptor, const fs::path& name);

/// Waits until the file or folder would survive a loss of power. Returns false and sets errno on failure.
bool sync_to_disk(int descriptor);

bool can_sync_whole_file_system(int descriptor);
/// Makes all that has been written to such a file system durable. Returns false, and promises nothing, if it fails, or
/// if it would wait for much of other programs' data.
bool sync_whole_file_system(int descriptor);

/// Whether the kernel has met no error in writing the file since it was opened. Otherwise sets errno.
bool was_written_back(int descriptor);

/// A pipe whose ends no started program inherits. Returns false and sets errno on failure.
bool open_pipe(std::array<int, 2>& ends);

/// Asks the kernel to begin writing the file, if that can be done without waiting.
void begin_writeback(int descriptor);

/// Maps fresh memory that is about to be written with one call, in place of a page fault for each page.
void will_fill(void* memory, std::size_t bytes);

/// Keeps a few freed megabytes for each thread. Otherwise every file's buffers cost their page faults again.
void keep_freed_memory();

/// As `text.rfind('\n')`.
std::size_t last_newline(std::string_view text);

unsigned usable_cores();

/// The running program's path. A link that it was started through is preferred, since links survive an upgrade.
fs::path own_program(const std::string& first_argument);

} // namespace annals::os
