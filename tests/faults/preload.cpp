// Loaded into the real binary with LD_PRELOAD. It counts the calls that change the disk, and at number $FAULT_AT does
// what $FAULT says. A sync goes to the image in $FAULT_IMAGE instead of the disk. $FAULT_LACKS may name what the
// file system does not have: O_TMPFILE, hard links, a syncfs that reaches the disk, or calm from other writers. If
// $FAULT_ONLY names a call, no other is counted.
#include "image.hpp"

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace {

std::recursive_mutex mutex;
long calls = 0;
bool inside = false;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool lacks(const char* feature) {
  return setting("FAULT_LACKS").find(feature) != std::string::npos;
}

int refused(int cause) {
  errno = cause;
  return -1;
}

/// `torn` does a part of the call.
template <typename Call, typename Torn>
auto intercept(const Call& call, const Torn& torn, std::string_view name = "") -> decltype(call()) {
  const std::scoped_lock one_at_a_time(mutex);
  if (inside) {
    return call();
  }
  inside = true;
  const bool counts = setting("FAULT_ONLY").empty() || setting("FAULT_ONLY") == name;
  const std::string fault = counts ? setting("FAULT") : "";
  const long at = std::strtol(setting("FAULT_AT").c_str(), nullptr, 10);
  if (counts && ++calls == at) {
    std::ofstream(setting("FAULT_IMAGE") + "/reached").put('\n');
    if (fault == "interrupt") {
      std::raise(SIGINT);
    } else {
      torn();
    }
    if (fault == "kill") {
      std::raise(SIGKILL);
    }
  }
  const bool fails = (fault == "error" && calls == at) || (fault == "full" && calls >= at);
  errno = fault == "full" ? ENOSPC : EIO;
  const auto result = fails ? -1 : call();
  inside = false;
  return result;
}

/// Syncs every file in the sandbox, with or without a name.
void add_all_to_image() {
  namespace fs = std::filesystem;
  const fs::path image = setting("FAULT_IMAGE");
  std::error_code ignored;
  for (const fs::path& path : fs::recursive_directory_iterator(image.parent_path() / "stores")) {
    annals::test::add_to_image(image, path);
  }
  for (const fs::path& path : fs::directory_iterator("/proc/self/fd")) {
    if (fs::hard_link_count(path, ignored) == 0) {
      annals::test::add_to_image(image, path);
    }
  }
}

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  const auto put = [=](size_t count) { return real(write, "write")(descriptor, bytes, count); };
  return descriptor <= STDERR_FILENO ? put(size) : intercept([&] { return put(size); }, [&] { put(size / 2); });
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off64_t offset) {
  const auto put = [=](size_t count) { return real(pwrite64, "pwrite64")(descriptor, bytes, count, offset); };
  return intercept([&] { return put(size); }, [&] { put(size / 2); });
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return pwrite64(descriptor, bytes, size, offset);
}

int ftruncate(int descriptor, off_t size) noexcept {
  return intercept([=] { return real(ftruncate, "ftruncate")(descriptor, size); }, [] {});
}

int fsync(int descriptor) {
  const auto sync = [descriptor] {
    // The copy of the descriptor keeps the inode's number from being used again.
    annals::test::add_to_image(setting("FAULT_IMAGE"), "/proc/self/fd/" + std::to_string(::dup(descriptor)));
    return 0;
  };
  return intercept(sync, [] {});
}

int syncfs(int /*descriptor*/) noexcept {
  const auto sync = [] {
    if (!lacks("syncfs")) {
      add_all_to_image();
    }
    return 0;
  };
  return intercept(sync, [] {}, "syncfs");
}

int sync_file_range(int /*descriptor*/, off64_t /*offset*/, off64_t /*count*/, unsigned flags) {
  return flags == SYNC_FILE_RANGE_WRITE ? 0 : intercept([] { return 0; }, [] {}, "sync_file_range");
}

int fstatfs(int /*descriptor*/, struct statfs* status) noexcept {
  constexpr int fuse = 0x65735546;
  status->f_type = lacks("syncfs") ? fuse : EXT4_SUPER_MAGIC;
  return 0;
}

FILE* fopen64(const char* path, const char* mode) {
  if (std::string_view(path) != "/proc/meminfo") {
    return real(fopen64, "fopen64")(path, mode);
  }
  FILE* memory = std::tmpfile();
  std::fprintf(memory, "MemTotal: 8000000 kB\nDirty: %d kB\nWriteback: 0 kB\n", lacks("calm") ? 900'000 : 900);
  std::fseek(memory, 0, SEEK_SET);
  return memory;
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return intercept([=] { return real(linkat, "linkat")(from_folder, from, to_folder, to, flags); }, [] {});
}

int link(const char* from, const char* to) noexcept {
  return lacks("links") ? refused(EPERM) : intercept([=] { return real(link, "link")(from, to); }, [] {});
}

int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = unnamed || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return unnamed && lacks("tmpfile") ? refused(EOPNOTSUPP) : ::openat(AT_FDCWD, path, flags, mode);
}

int rename(const char* from, const char* to) noexcept {
  return intercept([=] { return real(rename, "rename")(from, to); }, [] {});
}

int mkdir(const char* path, mode_t mode) noexcept {
  return intercept([=] { return real(mkdir, "mkdir")(path, mode); }, [] {});
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
