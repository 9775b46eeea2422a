#pragma once

#include "store/draft_file.hpp"
#include "store/record.hpp"

namespace annals::store {

/// A record being written, in an unnamed file, so that neither an abandoned draft nor a crash leaves anything behind.
class Draft {
public:
  /// `folder` must be on the file system where the record will lie.
  explicit Draft(const fs::path& folder, Form form = Form::packed);
  /// A draft of only what is to be appended in place to the growing `base`. It has no `body`, and `finish` takes only
  /// the new masks.
  Draft(const fs::path& folder, const Record& base);

  /// Starts an empty draft with the body of `base`. Small frames are joined, and the others copied as they are.
  void continue_from(const Record& base);
  /// Adds a frame of `base` without decompressing it.
  void copy_frame(const Record& base, std::size_t index);
  void append(const redact::Redacted& lines);

  /// Ends the body, so that it can be read back. Nothing may be appended afterwards.
  [[nodiscard]] std::unique_ptr<os::ByteSource> body();

  /// Sets the size and line count in `info`, and writes the trailer. Only `content` may be called afterwards.
  std::shared_ptr<DraftFile> finish(RecordInfo& info, const MaskCounts& masks);

  /// See `content_of`. Valid after `finish`.
  [[nodiscard]] std::uint64_t content() const;

private:
  void flush();
  /// Ends the frame that is being filled, if it is full.
  void make_room();

  std::shared_ptr<DraftFile> file_;
  Form form_;
  bool is_addition_ = false;
  std::vector<Frame> table_;
  std::string pending_;
  bool last_line_open_ = false;
};

} // namespace annals::store
