#pragma once

#include <chrono>
#include <cstdint>

namespace annals::cli {

/// One line on stderr, redrawn ten times a second and wiped at the end.
class ProgressBar {
public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::uint64_t done_bytes, std::uint64_t total_bytes);

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point started_;
  Clock::time_point drawn_;
};

} // namespace annals::cli
