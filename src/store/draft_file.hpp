#pragma once

#include "os/file.hpp"

#include <memory>
#include <mutex>

namespace annals::store {

/// The unnamed file of a draft. A small one waits in memory until it is needed, so that the writer can make the files
/// of a whole group in one go. Functions throw Error("write-failed").
class DraftFile {
public:
  explicit DraftFile(const fs::path& folder) : folder_(folder.native()) {}

  /// Only for the thread that has made the draft, before it shares this object.
  void write(std::string_view bytes);
  /// Safe to call from any thread.
  [[nodiscard]] std::shared_ptr<const os::File> on_disk();

private:
  std::string folder_;
  std::mutex mutex_;
  std::string waiting_;
  std::shared_ptr<const os::File> file_;
};

} // namespace annals::store
