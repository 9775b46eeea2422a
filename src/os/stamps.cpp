#include "os/stamps.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace annals::os {

std::vector<FileStamp> stamps_in(const fs::path& folder, std::span<const std::string> names) {
  return stamps_in(folder, std::vector<std::string_view>(names.begin(), names.end()));
}

std::vector<FileStamp> stamps_in(const fs::path& folder, std::span<const std::string_view> names) {
  if (names.empty()) {
    return {};
  }
  std::vector<FileStamp> stamps(names.size());
  std::string name;
  if (const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (struct stat status{}; ::fstatat(descriptor, name.assign(names[index]).c_str(), &status, 0) == 0) {
        stamps[index] = FileStamp::of(status);
      }
    }
    ::close(descriptor);
  }
  return stamps;
}

bool is_settled(const FileStamp& stamp, std::chrono::system_clock::time_point now) {
  using namespace std::chrono_literals;
  const std::chrono::nanoseconds changed(stamp.changed_ns);
  const std::chrono::milliseconds tick = changed % 1s == 0s ? 2s : 20ms; // Some file systems keep only seconds.
  return std::chrono::abs(now.time_since_epoch() - changed) > tick;
}

} // namespace annals::os
