#include "os/zstd_frame.hpp"

#include "os/handle.hpp"

#include <memory>

#define ZSTD_STATIC_LINKING_ONLY // Declares ZSTD_c_literalCompressionMode, which the shared library knows too.
#include <zstd.h>

namespace annals::os {
namespace {

/// Level 1 with a larger table, and a search at fewer places. That takes 4 to 6% less time, and 16% less for small
/// texts, for about the same size.
void tune(ZSTD_CCtx* context, std::size_t bytes) {
  constexpr std::size_t small_text_bytes = std::size_t{128} << 10;
  constexpr std::size_t min_bytes_for_huffman = 1024; // For fewer, building its table takes most of the time.
  constexpr int huffman_on = 1;                       // zstd's names for these differ between its versions.
  constexpr int huffman_off = 2;
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 20);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, bytes < small_text_bytes ? 15 : 14);
  ZSTD_CCtx_setParameter(context, ZSTD_c_targetLength, 2);
  ZSTD_CCtx_setParameter(context, ZSTD_c_literalCompressionMode,
                         bytes < min_bytes_for_huffman ? huffman_off : huffman_on);
}

} // namespace

std::string_view compress_frame(std::string_view bytes) {
  thread_local const Handle<ZSTD_CCtx, ZSTD_freeCCtx> context(ZSTD_createCCtx());
  // Not a string, whose zeros would touch every page of a bound that is seldom reached.
  thread_local std::unique_ptr<char[]> buffer; // NOLINT(modernize-avoid-c-arrays)
  thread_local std::size_t capacity = 0;
  tune(context.get(), bytes.size());
  if (const std::size_t bound = ZSTD_compressBound(bytes.size()); bound > capacity) {
    buffer = std::make_unique_for_overwrite<char[]>(bound); // NOLINT(modernize-avoid-c-arrays)
    capacity = bound;
  }
  const std::size_t size = ZSTD_compress2(context.get(), buffer.get(), capacity, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc(); // The buffer has the bound's size, so only allocation can fail.
  }
  return {buffer.get(), size};
}

bool decompress_frame(std::string_view frame, std::size_t limit, std::string& out) {
  thread_local const Handle<ZSTD_DCtx, ZSTD_freeDCtx> context(ZSTD_createDCtx());
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) { // The values for "unknown" and "error" are the largest there are.
    return false;
  }
  out.resize(size);
  return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), frame.data(), frame.size()) == size;
}

} // namespace annals::os
