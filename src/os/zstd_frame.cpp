#include "os/zstd_frame.hpp"

#include "os/handle.hpp"

#include <memory>

#include <zstd.h>

namespace annals::os {

std::string_view compress_frame(std::string_view bytes) {
  thread_local const Handle<ZSTD_CCtx, ZSTD_freeCCtx> context(ZSTD_createCCtx());
  // Not a string, whose zeros would touch every page of a bound that is seldom reached.
  thread_local std::unique_ptr<char[]> buffer; // NOLINT(modernize-avoid-c-arrays)
  thread_local std::size_t capacity = 0;
  // A negative level builds no Huffman table, which for so few bytes takes most of the time.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, bytes.size() < 1024 ? -1 : 1);
  // A table that fits the first-level cache saves 4% of the time for 1% in size.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 13);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, 20);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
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
