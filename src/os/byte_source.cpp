#include "os/byte_source.hpp"

#include "os/handle.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

namespace annals::os {
namespace {

constexpr std::uint64_t max_ratio = 200;

class PlainSource final : public ByteSource {
public:
  PlainSource(File file, std::uint64_t begin)
      : file_(std::move(file)), begin_(begin), size_(std::max(file_.stamp().size, begin) - begin) {}

  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) override {
    const std::size_t wanted = offset < size_ ? std::min<std::uint64_t>(size, size_ - offset) : 0;
    if (wanted > 0 && (file_.read_at(begin_ + offset, out, wanted) != wanted || file_.stamp().size < begin_ + size_)) {
      throw Error("unreadable", fmt::format("{}: the file shrank while it was read", file_.path().string()));
    }
    return wanted;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

private:
  File file_;
  std::uint64_t begin_;
  std::uint64_t size_;
};

class ZstdSource : public ByteSource {
public:
  explicit ZstdSource(std::shared_ptr<const File> file) : file_(std::move(file)), context_(ZSTD_createDCtx()) {}

  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) override {
    if (offset < produced_) {
      ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
      input_ = {};
      produced_ = consumed_ = 0;
      inside_frame_ = false;
    }
    while (produced_ < offset) {
      if (decompress(out, std::min<std::uint64_t>(size, offset - produced_)) == 0) {
        return 0;
      }
    }
    return decompress(out, size);
  }

  [[nodiscard]] const std::shared_ptr<const File>& file() const { return file_; }
  /// How many compressed bytes have been decoded.
  [[nodiscard]] std::uint64_t packed_bytes() const { return consumed_ - (input_.size - input_.pos); }

private:
  std::size_t decompress(void* out, std::size_t size) {
    ZSTD_outBuffer output{out, size, 0};
    while (output.pos < size) {
      if (input_.pos == input_.size) {
        input_ = {buffer_.data(), file_->read_at(consumed_, buffer_.data(), buffer_.size()), 0};
        consumed_ += input_.size;
        if (input_.size == 0 && !inside_frame_) {
          break;
        }
      }
      const std::size_t before = output.pos;
      const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
        throw std::bad_alloc();
      }
      if (ZSTD_isError(status) != 0) {
        fail(ZSTD_getErrorName(status));
      }
      inside_frame_ = status != 0;
      if (inside_frame_ && input_.size == 0 && output.pos == before) {
        fail("the file is cut off");
      }
    }
    produced_ += output.pos;
    return output.pos;
  }

  [[noreturn]] void fail(const char* cause) const {
    throw Error("unreadable", fmt::format("{}: not valid zstd: {}", file_->path().string(), cause));
  }

  std::shared_ptr<const File> file_;
  Handle<ZSTD_DCtx, ZSTD_freeDCtx> context_;
  std::string buffer_ = std::string(ZSTD_DStreamInSize(), '\0');
  ZSTD_inBuffer input_{};
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
  bool inside_frame_ = false;
};

/// A .zst file that another program wrote, which may be a zip bomb. Unpacking is far quicker than what readers do with
/// the bytes, so the first MiB that expands suspiciously triggers a check of the whole file.
class ForeignZstdSource final : public ZstdSource {
public:
  using ZstdSource::ZstdSource;

  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) override {
    const std::size_t count = ZstdSource::read_at(offset, out, size);
    if (const std::uint64_t end = offset + count; !checked_ && end > stretch_start_ + stretch_bytes) {
      if (packed_bytes() < packed_before_stretch_ + ((end - stretch_start_) / max_ratio)) {
        check_whole_file();
      }
      stretch_start_ = end;
      packed_before_stretch_ = packed_bytes();
    }
    return count;
  }

private:
  static constexpr std::uint64_t stretch_bytes = std::uint64_t{1} << 20;

  void check_whole_file() {
    ZstdSource ahead(file());
    std::string block(ZSTD_DStreamOutSize(), '\0');
    for (std::uint64_t at = 0; ahead.read_at(at, block.data(), block.size()) == block.size(); at += block.size()) {
      limit_expansion(*file(), ahead.packed_bytes(), at);
    }
    checked_ = true;
  }

  std::uint64_t stretch_start_ = 0;
  std::uint64_t packed_before_stretch_ = 0;
  bool checked_ = false;
};

} // namespace

std::uint64_t ByteSource::newlines_before(std::uint64_t offset) {
  // The block is small enough to be still in the processor's cache when its newlines are counted.
  std::string block(std::size_t{128} << 10, '\0');
  std::uint64_t newlines = 0;
  for (std::uint64_t at = 0, count = 1; at < offset && count > 0; at += count) {
    count = read_at(at, block.data(), std::min<std::uint64_t>(block.size(), offset - at));
    newlines += text::count_newlines({block.data(), count});
  }
  return newlines;
}

std::unique_ptr<ByteSource> plain_source(File file, std::uint64_t begin) {
  return std::make_unique<PlainSource>(std::move(file), begin);
}

std::unique_ptr<ByteSource> zstd_source(std::shared_ptr<const File> file) {
  return std::make_unique<ZstdSource>(std::move(file));
}

void limit_expansion(const File& file, std::uint64_t packed_bytes, std::uint64_t unpacked_bytes) {
  constexpr std::uint64_t allowed_bytes = std::uint64_t{1} << 30;
  if (unpacked_bytes > allowed_bytes + (max_ratio * packed_bytes)) {
    throw Error("unreadable", fmt::format("{}: it expands past the limit of 1 GiB plus {} times its size; "
                                          "if it is a transcript, unpack it with `zstd -d`",
                                          file.path().string(), max_ratio));
  }
}

std::unique_ptr<ByteSource> transcript_source(File file) {
  if (file.path().extension() == ".zst") {
    return std::make_unique<ForeignZstdSource>(std::make_shared<File>(std::move(file)));
  }
  return plain_source(std::move(file));
}

std::string_view foreign_format_of(ByteSource& source) {
  std::string head(text::signature_bytes, '\0');
  head.resize(source.read_at(0, head.data(), head.size()));
  return text::foreign_format(head);
}

} // namespace annals::os
