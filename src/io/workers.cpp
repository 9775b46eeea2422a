#include "io/workers.hpp"

#include "io/system.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace annals::io {

unsigned worker_count(unsigned requested) {
  return requested > 0 ? requested : usable_cores();
}

void run_in_parallel(std::size_t count, unsigned workers, const std::function<void(std::size_t, unsigned)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](unsigned worker) {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        job(index, worker);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (unsigned worker = 1; worker < std::min<std::size_t>(workers, count); ++worker) {
    others.push_back(std::async(std::launch::async, work, worker));
  }
  work(0);
  for (std::future<void>& other : others) {
    other.get();
  }
}

} // namespace annals::io
