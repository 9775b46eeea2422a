#pragma once

#include "support/sandbox.hpp"

namespace annals::test {

/// Files by their path below the sandbox. A folder's path ends in a slash.
using Files = std::map<std::string, std::string>;

/// The sandbox's folders `stores` and `abcd`, on a disk that can fail and lose power.
class Disk {
public:
  explicit Disk(const Sandbox& box, fs::path program = ANNALS_PROGRAM)
      : box_(box), program_(std::move(program)), image_(box.root / "image") {}

  /// "tmpfile" for a file system without O_TMPFILE, and "tmpfile,links" for one without hard links too. "syncfs" for
  /// one on which that call does nothing, and "calm" for a machine on which others have much to write.
  std::string lacks;
  /// If set, only the calls of this name are counted.
  std::string only;

  [[nodiscard]] Files now() const { return read(false, false); }
  /// Only what was synced.
  [[nodiscard]] Files after_power_cut() const { return read(true, true); }
  /// Every name has reached the disk, but only the bytes that were synced.
  [[nodiscard]] Files after_power_cut_with_names() const { return read(false, true); }

  /// Makes `files` all that it holds, durably.
  void restore(const Files& files);

  /// Runs annals with a fault ("error", "full", "kill", "interrupt" or "none") at its call number `at`.
  Result run(const std::string& arguments, const std::string& fault = "none", int at = 0);
  /// As `run`, for a hook of the sandbox's repository.
  Result run_hook(const fs::path& transcript, const std::string& event, const std::string& fault = "none", int at = 0);
  /// Whether the last run made that many calls.
  [[nodiscard]] bool fault_reached() const { return fs::exists(image_ / "reached"); }

private:
  [[nodiscard]] Files read(bool synced_names, bool synced_bytes) const;
  Result run_with(const std::string& arguments, const std::string& input, const std::string& fault, int at);
  /// Keeps all that is there open, so that no inode's number is used again.
  void hold();

  const Sandbox& box_;
  fs::path program_;
  fs::path image_;
  std::vector<os::File> held_;
};

} // namespace annals::test
