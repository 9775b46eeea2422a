#include "os/file.hpp"

#include "os/handle.hpp"
#include "os/interruption.hpp"
#include "os/log.hpp"
#include "os/system.hpp"

#include <annals/error.hpp>
#include <annals/output.hpp>

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <thread>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace annals::os {
namespace {

/// Calls `read(bytes_so_far)` until `size` bytes have been read or `read` returns 0.
template <typename Read>
std::size_t read_until_full(std::size_t size, const fs::path& path, const Read& read) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = retried([&] { return read(done); });
    if (count < 0) {
      throw_errno("unreadable", path);
    }
    if (count == 0) {
      break;
    }
    done += static_cast<std::size_t>(count);
  }
  return done;
}

} // namespace

FileStamp FileStamp::of(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) { return (time.tv_sec * 1'000'000'000LL) + time.tv_nsec; };
#ifdef __APPLE__
  const auto [modified, changed] = std::pair(status.st_mtimespec, status.st_ctimespec);
#else
  const auto [modified, changed] = std::pair(status.st_mtim, status.st_ctim);
#endif
  return {static_cast<std::uint64_t>(status.st_dev), status.st_ino, static_cast<std::uint64_t>(status.st_size),
          nanoseconds(modified), nanoseconds(changed)};
}

FileStamp FileStamp::at(const char* path) {
  struct stat status{};
  ::stat(path, &status);
  return of(status);
}

std::string FileStamp::text() const {
  return fmt::format(FMT_COMPILE("{:x}.{:x}.{:x}.{:x}.{:x}"), device, inode, size, modified_ns, changed_ns);
}

void throw_errno(const char* code, const fs::path& path) {
  throw Error(code, fmt::format("{}: {}", path.string(), std::generic_category().message(errno)));
}

File File::open_with(fs::path path, int flags, const char* code) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0600);
  if (descriptor < 0) {
    throw_errno(code, path);
  }
  return {descriptor, std::move(path)};
}

File File::open(fs::path path) {
  File file = open_with(std::move(path), O_RDONLY | O_NONBLOCK, "unreadable");
  struct stat status{};
  if (::fstat(file.descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    throw Error("unreadable", fmt::format("{}: not a regular file", file.path_.string()));
  }
  return file;
}

File File::open_stream(const fs::path& path) {
  return open_with(path, O_RDONLY, "unreadable");
}

File File::standard_input() {
  return {::dup(STDIN_FILENO), "standard input"};
}

File File::open_directory(const fs::path& path) {
  return open_with(path, O_RDONLY | O_DIRECTORY, "write-failed");
}

File File::create_unnamed(const fs::path& directory) {
  const int descriptor = open_unnamed(directory);
  if (descriptor < 0) {
    throw_errno("write-failed", directory);
  }
  return {descriptor, directory};
}

File File::create(const fs::path& path) {
  return open_with(path, O_WRONLY | O_CREAT | O_TRUNC, "write-failed");
}

File File::append_to(const fs::path& path) {
  return open_with(path, O_WRONLY | O_CREAT | O_APPEND, "write-failed");
}

File File::open_to_change(const fs::path& path) {
  return open_with(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, "write-failed");
}

File File::open_lock(const fs::path& path) {
  return open_with(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, "write-failed");
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

FileStamp File::stamp() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) {
    throw_errno("unreadable", path_);
  }
  return FileStamp::of(status);
}

bool File::is_ours_to_change() const {
  struct stat status{};
  return ::fstat(descriptor_, &status) == 0 && status.st_nlink == 1 && (status.st_mode & S_IWUSR) != 0;
}

File File::duplicate() const {
  return {::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), path_};
}

std::size_t File::read_at(std::uint64_t offset, char* out, std::size_t size) const {
  // Some AMD processors copy five times slower when the target lies 1 to 31 bytes further into its page than the source
  // does, and malloc puts a large buffer 16 bytes into a page. In that case it is quicker to read to a shifted address
  // and move the bytes back.
  constexpr std::size_t page = 4096;
  constexpr std::size_t shift = 32;
  if (const std::size_t lead = (reinterpret_cast<std::uintptr_t>(out) - offset) % page;
      size > page && lead > 0 && lead < shift) {
    const std::size_t count = read_at(offset, out + shift, size - shift);
    std::memmove(out, out + shift, count);
    return count < size - shift ? count : count + read_at(offset + count, out + count, shift);
  }
  return read_until_full(size, path_, [&](std::size_t done) {
    return ::pread(descriptor_, out + done, size - done, static_cast<off_t>(offset + done));
  });
}

std::string File::read_exactly(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  if (read_at(offset, bytes.data(), size) != size) {
    throw Error("unreadable", fmt::format("{}: the file shrank while it was read", path_.string()));
  }
  return bytes;
}

std::size_t File::read_some(char* out, std::size_t size) const {
  constexpr int pause_ms = 20;
  pollfd ready{descriptor_, POLLIN, 0};
  return read_until_full(size, path_, [&](std::size_t done) {
    return done == 0 || ::poll(&ready, 1, pause_ms) > 0 ? ::read(descriptor_, out + done, size - done) : 0;
  });
}

void File::write(std::string_view bytes) const {
  if (!write_all(descriptor_, bytes)) {
    throw_errno("write-failed", path_);
  }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        retried([&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count <= 0) {
      throw_errno("write-failed", path_);
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void File::truncate(std::uint64_t size) const {
  if (retried([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); }) != 0) {
    throw_errno("write-failed", path_);
  }
}

void File::renew_stamp() const {
  constexpr std::int64_t ns_per_second = 1'000'000'000;
  constexpr std::int64_t step_ns = 1000; // Not every file system keeps nanoseconds.
  const std::int64_t later = stamp().modified_ns + step_ns;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {later / ns_per_second, later % ns_per_second}}};
  ::futimens(descriptor_, times.data());
}

void File::take_mode(const struct stat& other) const {
  [[maybe_unused]] const int refused = ::fchown(descriptor_, other.st_uid, other.st_gid);
  if (::fchmod(descriptor_, other.st_mode & permission_bits) != 0) {
    throw_errno("write-failed", path_);
  }
}

void File::start_sync() const {
  begin_writeback(descriptor_);
}

void File::sync() const {
  if (!sync_to_disk(descriptor_)) {
    throw_errno("write-failed", path_);
  }
}

bool File::can_sync_file_system() const {
  return can_sync_whole_file_system(descriptor_);
}

bool File::sync_file_system() const {
  return can_sync_file_system() && sync_whole_file_system(descriptor_);
}

void File::check_written() const {
  if (!was_written_back(descriptor_)) {
    throw_errno("write-failed", path_);
  }
}

bool File::link_as(const fs::path& name) const {
  if (name_unnamed(descriptor_, name)) {
    return true;
  }
  if (errno != EEXIST) {
    throw_errno("write-failed", name);
  }
  return false;
}

void File::replace(const fs::path& name, const fs::path& temporary) const {
  const Uninterrupted both_steps;
  ::unlink(temporary.c_str());
  if (!link_as(temporary) || std::rename(temporary.c_str(), name.c_str()) != 0) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    errno = cause;
    throw_errno("write-failed", name);
  }
}

bool File::try_lock() const {
  return ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
}

void File::lock(const std::function<void()>& on_wait, Deadline deadline) const {
  if (try_lock()) {
    return;
  }
  if (on_wait) {
    on_wait();
  }
  while (deadline && !try_lock()) { // flock has no timeout.
    if (std::chrono::steady_clock::now() >= *deadline) {
      throw Busy();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (retried([&] { return ::flock(descriptor_, LOCK_EX); }) != 0) {
    throw_errno("write-failed", path_);
  }
}

std::optional<std::string> read_small_file(const fs::path& path, std::size_t limit) {
  std::error_code ignored;
  if (fs::symlink_status(path, ignored).type() == fs::file_type::not_found) {
    return std::nullopt;
  }
  const File file = File::open(path);
  const std::uint64_t size = file.stamp().size;
  if (size > limit) {
    throw Error("unreadable", fmt::format("{}: larger than the limit of {} bytes", path.string(), limit));
  }
  return file.read_exactly(0, size);
}

void replace_file(const fs::path& path, const std::function<void(const File&)>& write) {
  const File next = File::create_unnamed(path.parent_path());
  write(next);
  if (struct stat old{}; ::stat(path.c_str(), &old) == 0) {
    next.take_mode(old);
  }
  next.sync();
  next.replace(path, path.parent_path() / ".annals.tmp");
  sync_directory(path.parent_path());
}

void replace_file(const fs::path& path, std::string_view text) {
  replace_file(path, [&](const File& file) { file.write(text); });
}

void visit_names_in(const fs::path& directory, const std::function<void(std::string_view)>& visit) {
  const Handle<DIR, ::closedir> stream(::opendir(directory.c_str()));
  if (!stream && errno == ENOENT) {
    return;
  }
  while (stream) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());
    if (entry == nullptr) {
      break;
    }
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      visit(name);
    }
  }
  if (errno != 0) {
    throw_errno("unreadable", directory);
  }
}

std::vector<std::string> names_in(const fs::path& directory) {
  std::vector<std::string> names;
  visit_names_in(directory, [&](std::string_view name) { names.emplace_back(name); });
  std::ranges::sort(names);
  return names;
}

void sync_directory(const fs::path& directory) {
  File::open_directory(directory).sync();
}

void sync_directories_up(const fs::path& directory) {
  const std::uint64_t device = FileStamp::at(directory).device;
  for (fs::path folder = directory; folder.has_relative_path(); folder = folder.parent_path()) {
    if (FileStamp::at(folder).device == device && ::access(folder.c_str(), R_OK | W_OK) == 0) {
      sync_directory(folder);
    }
  }
}

bool remove_file(const fs::path& path) {
  if (std::remove(path.c_str()) == 0) {
    return true;
  }
  if (errno != ENOENT && errno != ENOTDIR) {
    throw_errno("write-failed", path);
  }
  return false;
}

void make_private_directory(const fs::path& path) {
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
    throw_errno("write-failed", path);
  }
}

void make_private_directories(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return;
  }
  const fs::path whole = fs::absolute(path);
  const fs::path parent = (whole.has_filename() ? whole : whole.parent_path()).parent_path();
  make_private_directories(parent);
  make_private_directory(path);
  try {
    sync_directory(parent);
  } catch (const Error& error) {
    log_failure("syncing a folder above the store", error);
    ::rmdir(path.c_str()); // The next run would assume that an existing folder is durable.
    throw;
  }
}

fs::path common_folder(fs::path folder, const fs::path& path) {
  while (folder.has_relative_path() && !is_within(path, folder)) {
    folder = folder.parent_path();
  }
  return folder;
}

bool is_within(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

} // namespace annals::os

bool annals::write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = os::retried([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) { // Some callers, Node.js among them, hand over a pipe that does not block.
      pollfd room{descriptor, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}
