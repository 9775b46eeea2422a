#include "io/memory.hpp"

#include <memory>

#include <sys/mman.h>
#include <unistd.h>

namespace annals::io {

void will_fill([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  if (const auto page = static_cast<std::size_t>(::getpagesize()); std::align(page, page, memory, bytes) != nullptr) {
    ::madvise(memory, bytes - (bytes % page), MADV_POPULATE_WRITE); // If it fails, the faults do the job.
  }
#endif
}

} // namespace annals::io
