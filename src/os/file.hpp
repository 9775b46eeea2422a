// Files and folders. Failures throw Error with the code "unreadable" or "write-failed".
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/stat.h>

namespace annals {
namespace fs = std::filesystem;
}

namespace annals::os {

/// The name, or name prefix, of a temporary file that is about to be renamed into place. A crash may leave one.
inline constexpr std::string_view passing_name = "next.tmp";
inline constexpr mode_t permission_bits = 0777;

/// The metadata that changes whenever a file's content may have changed.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;

  static FileStamp of(const struct stat& status);
  /// All zero if there is no such file.
  static FileStamp at(const char* path);
  static FileStamp at(const fs::path& path) { return at(path.c_str()); }
  [[nodiscard]] std::string text() const;
  bool operator==(const FileStamp&) const = default;
};

/// An empty deadline means waiting for ever.
using Deadline = std::optional<std::chrono::steady_clock::time_point>;

/// Thrown when a lock is still taken at the deadline.
struct Busy : std::exception {};

class File {
public:
  /// Refuses anything but a regular file, without blocking on a FIFO or a device.
  static File open(fs::path path);
  /// Opens a file or a pipe for `read_some`. Opening a pipe waits for a writer.
  static File open_stream(const fs::path& path);
  static File standard_input();
  static File open_directory(const fs::path& path);
  /// A private file in `directory` that has no name until `link_as`, and vanishes with a crash.
  static File create_unnamed(const fs::path& directory);
  /// Creates or truncates a private file.
  static File create(const fs::path& path);
  /// Opens a private file for writing at its end, creating it if need be.
  static File append_to(const fs::path& path);
  /// Opens an existing file for reading and `write_at`. Refuses a symbolic link.
  static File open_to_change(const fs::path& path);
  /// Opens a file that is only there to be locked, creating it if need be. Refuses a link.
  static File open_lock(const fs::path& path);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] FileStamp stamp() const;
  /// False if the file is read-only, which does not stop root, or has a second name, as in a backup of hard links.
  [[nodiscard]] bool is_ours_to_change() const;
  /// A second descriptor for the same file, even if its path now names another.
  [[nodiscard]] File duplicate() const;

  /// Returns less than `size` only at the end of the file.
  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) const;
  [[nodiscard]] std::string read_exactly(std::uint64_t offset, std::size_t size) const;
  /// Reads until the buffer is full or a pipe's writer pauses. Returns 0 at the end.
  std::size_t read_some(char* out, std::size_t size) const;

  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  void truncate(std::uint64_t size) const;
  /// File times tick coarsely. This moves the time of modification on, so that the stamp differs from every earlier
  /// one.
  void renew_stamp() const;
  /// Takes the permissions of `other`, and its owner if that is allowed.
  void take_mode(const struct stat& other) const;
  /// Asks the kernel to begin writing, so that a later `sync` has little to wait for.
  void start_sync() const;
  void sync() const;
  [[nodiscard]] bool can_sync_file_system() const;
  /// Syncs every file and folder on this one's file system, if that can be done, and quickly. Otherwise returns false.
  [[nodiscard]] bool sync_file_system() const;
  /// Throws if the disk has refused any of this file's bytes, which `sync_file_system` may not notice.
  void check_written() const;
  /// Names an unnamed file. Returns false, and replaces nothing, when the name is taken.
  [[nodiscard]] bool link_as(const fs::path& name) const;
  /// Replaces `name` with this unnamed file. A link cannot replace a file, so it is linked as `temporary` and renamed.
  void replace(const fs::path& name, const fs::path& temporary) const;

  /// An advisory lock that lasts as long as this object.
  [[nodiscard]] bool try_lock() const;
  /// If the lock is taken, calls `on_wait` and then waits. Throws Busy at the deadline.
  void lock(const std::function<void()>& on_wait, Deadline deadline = {}) const;

private:
  File(int descriptor, fs::path path) : descriptor_(descriptor), path_(std::move(path)) {}
  static File open_with(fs::path path, int flags, const char* code);

  int descriptor_;
  fs::path path_;
};

/// Throws Error(code) with the path and the text of errno.
[[noreturn]] void throw_errno(const char* code, const fs::path& path);

/// A whole file of at most `limit` bytes, or nothing when there is no such file.
std::optional<std::string> read_small_file(const fs::path& path, std::size_t limit);

/// Replaces `path`, atomically and durably, with the file that `write` fills. An existing file keeps its mode.
void replace_file(const fs::path& path, const std::function<void(const File&)>& write);
void replace_file(const fs::path& path, std::string_view text);

/// The sorted names in `directory`; none if there is no such folder.
std::vector<std::string> names_in(const fs::path& directory);
/// Visits the same names in any order, without holding them.
void visit_names_in(const fs::path& directory, const std::function<void(std::string_view)>& visit);

/// Makes the names in `directory` durable.
void sync_directory(const fs::path& directory);

/// Syncs `directory`, and those above it on its file system that this user may write to.
void sync_directories_up(const fs::path& directory);

/// Removes a file or an empty folder. Returns false if there was none.
bool remove_file(const fs::path& path);

/// Creates one folder with mode 0700, unless it exists.
void make_private_directory(const fs::path& path);

/// Creates the missing folders of `path` with mode 0700, and makes their names durable.
void make_private_directories(const fs::path& path);

/// The deepest folder that contains `path`, among `folder` and its ancestors.
fs::path common_folder(fs::path folder, const fs::path& path);

/// Whether `path` is `directory` or lies below it. Both must be canonical.
bool is_within(const fs::path& path, const fs::path& directory);

} // namespace annals::os
