#include "os/system.hpp"
#include "os/unlinked_file.hpp"

#include <cstring>
#include <fstream>
#include <memory>

#include <fcntl.h>
#include <linux/magic.h>
#include <malloc.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace annals::os {
namespace {

/// Whether the whole machine's unwritten data is so little that a disk takes it in a fraction of a second.
bool has_little_to_write() {
  constexpr std::uint64_t max_kilobytes = 64 << 10;
  std::ifstream memory("/proc/meminfo");
  std::uint64_t unwritten = 0;
  std::uint64_t kilobytes = 0;
  for (std::string name, unit; memory >> name >> kilobytes >> unit;) {
    unwritten += name == "Dirty:" || name == "Writeback:" ? kilobytes : 0;
    if (name == "Writeback:") {
      return unwritten <= max_kilobytes;
    }
  }
  return false;
}

} // namespace

int open_unnamed(const fs::path& directory) {
  const int descriptor = ::open(directory.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  // NFS and older overlayfs have no O_TMPFILE. A kernel that does not know the flag fails with EISDIR.
  const bool unsupported = descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR || errno == EINVAL);
  return unsupported ? open_unlinked(directory) : descriptor;
}

bool name_unnamed(int descriptor, const fs::path& name) {
  // The way through /proc is slower, but before Linux 6.10 only root may take the other.
  const std::string self = "/proc/self/fd/" + std::to_string(descriptor);
  if (::linkat(descriptor, "", AT_FDCWD, name.c_str(), AT_EMPTY_PATH) == 0 ||
      (errno == ENOENT && ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0)) {
    return true;
  }
  // The file was unlinked rather than unnamed, or there is no /proc, or there are no hard links.
  const bool unsupported = errno == ENOENT || errno == EPERM || errno == EOPNOTSUPP || errno == EXDEV;
  return unsupported && name_copy(descriptor, name);
}

bool sync_to_disk(int descriptor) {
  return ::fsync(descriptor) == 0;
}

// On others, FUSE among them, syncfs may return before anything is on a disk.
bool can_sync_whole_file_system(int descriptor) {
  struct statfs status{};
  const auto is = [&](std::uint32_t type) { return static_cast<std::uint32_t>(status.f_type) == type; };
  return ::fstatfs(descriptor, &status) == 0 && (is(EXT4_SUPER_MAGIC) || is(XFS_SUPER_MAGIC) || is(BTRFS_SUPER_MAGIC));
}

bool sync_whole_file_system(int descriptor) {
  // Without a journal, ext4 writes the last inodes after it has flushed the drive's cache. The fsync flushes it again.
  return has_little_to_write() && ::syncfs(descriptor) == 0 && ::fsync(descriptor) == 0;
}

bool was_written_back(int descriptor) {
  return ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE) == 0;
}

bool open_pipe(std::array<int, 2>& ends) {
  return ::pipe2(ends.data(), O_CLOEXEC) == 0;
}

void begin_writeback(int descriptor) {
  ::sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void will_fill([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  if (const auto page = static_cast<std::size_t>(::getpagesize()); std::align(page, page, memory, bytes) != nullptr) {
    ::madvise(memory, bytes - (bytes % page), MADV_POPULATE_WRITE); // On failure, page faults map the memory.
  }
#endif
}

void keep_freed_memory() {
#ifdef __GLIBC__
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

std::size_t last_newline(std::string_view text) {
  const auto* found = static_cast<const char*>(::memrchr(text.data(), '\n', text.size()));
  return found != nullptr ? static_cast<std::size_t>(found - text.data()) : std::string_view::npos;
}

unsigned usable_cores() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

fs::path own_program(const std::string& /*first_argument*/) {
  const fs::path real = fs::read_symlink("/proc/self/exe");
  const auto* typed = reinterpret_cast<const char*>(::getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
  const fs::path started = typed != nullptr ? fs::absolute(typed).lexically_normal() : real;
  std::error_code ignored;
  return fs::equivalent(started, real, ignored) ? started : real;
}

} // namespace annals::os
