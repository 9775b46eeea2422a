// One record file: zstd frames of redacted lines, then skippable frames that describe them.
#pragma once

#include "io/byte_source.hpp"
#include "store/record_info.hpp"

namespace annals::store {

struct Frame {
  std::uint32_t stored_bytes = 0;
  std::uint32_t bytes = 0;
  std::uint32_t newlines = 0;
  std::uint32_t checksum = 0; ///< The frame's own last four bytes, which ties a row to its frame.

  static Frame of(std::string_view stored, std::string_view text);
};

/// Everything in a record file after its frames.
std::string trailer_of(const RecordInfo& info, const std::vector<Frame>& frames);

/// Functions throw Error("damaged-record"), Error("newer-format") or Error("unreadable").
class Record {
public:
  explicit Record(std::shared_ptr<const io::File> file);
  static Record open(const fs::path& path);

  [[nodiscard]] const RecordInfo& info() const { return info_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }

  /// A frame as it lies in the file.
  [[nodiscard]] std::string stored_frame(std::size_t index) const;
  void read_frame(std::size_t index, std::string& text) const;

  /// The redacted text. It stays readable when this object is gone, and when the record is extended meanwhile.
  [[nodiscard]] std::unique_ptr<io::ByteSource> body() const;

private:
  friend class RecordBody;
  struct Offsets {
    std::uint64_t stored = 0;
    std::uint64_t text = 0;
  };

  [[noreturn]] void fail(std::string_view problem) const;

  std::shared_ptr<const io::File> file_;
  RecordInfo info_;
  std::vector<Frame> frames_;
  std::vector<Offsets> offsets_{{}}; ///< Where each frame begins, and where the last one ends.
};

} // namespace annals::store
