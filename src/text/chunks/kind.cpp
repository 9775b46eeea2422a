#include "text/chunks/kind.hpp"

namespace annals::text {

ChunkKind widest_chunk_kind() noexcept {
#ifdef ANNALS_WIDE_CHUNKS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("popcnt")) {
    const bool full = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
                      __builtin_cpu_supports("gfni");
    return full ? ChunkKind::full : ChunkKind::wide;
  }
#endif
  return ChunkKind::narrow;
}

// Static initialisers that run before this one see zero, which is `narrow` and works on every processor.
ChunkKind detail::chosen_chunk_kind = widest_chunk_kind();

} // namespace annals::text
