#include "store/draft.hpp"

#include "os/zstd_frame.hpp"

namespace annals::store {
namespace {

/// Blocks have about 256 KiB, so frames come to about 1 MiB.
constexpr std::size_t frame_threshold = std::size_t{896} << 10;
/// A smaller frame is joined with its neighbours, or a record that grows turn by turn would hardly be compressed.
constexpr std::size_t small_frame_bytes = std::size_t{600} << 10;
/// A hook waits for its record's sync, so the disk starts on the copied frames while the rest are checked.
constexpr std::size_t frames_per_sync = 8;

} // namespace

Draft::Draft(const fs::path& folder, Form form) : file_(std::make_shared<DraftFile>(folder)), form_(form) {
  if (form == Form::growing) {
    file_->write(commit_mark(0));
  }
}

Draft::Draft(const fs::path& folder, const Record& base)
    : file_(std::make_shared<DraftFile>(folder)), form_(Form::growing), is_addition_(true),
      table_(base.table_to_continue()) {}

void Draft::continue_from(const Record& base) {
  std::string text;
  for (std::size_t index = 0; index < base.frames().size(); ++index) {
    // The last frame is filled up in any case, since it may end inside a line.
    if (base.frames()[index].bytes < small_frame_bytes || index + 1 == base.frames().size()) {
      base.read_frame(index, text);
      make_room();
      pending_ += text;
    } else {
      copy_frame(base, index);
      if (table_.size() % frames_per_sync == 0) {
        file_->on_disk()->start_sync();
      }
    }
  }
}

void Draft::copy_frame(const Record& base, std::size_t index) {
  flush();
  file_->write(base.stored_frame(index));
  table_.push_back(base.frames()[index]);
  last_line_open_ = index + 1 == base.frames().size() && base.ends_inside_line();
}

void Draft::make_room() {
  if (pending_.size() >= frame_threshold && pending_.ends_with('\n')) {
    flush();
  }
}

void Draft::append(const redact::Redacted& lines) {
  make_room();
  pending_.reserve(frame_threshold + (2 * os::LineBlocks::default_block_bytes));
  pending_ += lines.text();
}

void Draft::flush() {
  if (pending_.empty()) {
    return;
  }
  const std::string_view stored = os::compress_frame(pending_);
  file_->write(stored);
  table_.push_back(Frame::of(stored, pending_));
  last_line_open_ = !pending_.ends_with('\n');
  pending_.clear();
}

std::unique_ptr<os::ByteSource> Draft::body() {
  flush();
  return os::zstd_source(file_->on_disk());
}

std::shared_ptr<DraftFile> Draft::finish(RecordInfo& info, const MaskCounts& masks) {
  flush();
  info.bytes = 0;
  info.lines = last_line_open_ ? 1 : 0;
  for (const Frame& frame : table_) {
    info.bytes += frame.bytes;
    info.lines += frame.newlines;
  }
  file_->write(trailer_of(info, masks, table_, form_));
  if (form_ == Form::growing && !is_addition_) {
    const std::shared_ptr<const os::File> file = file_->on_disk();
    file->write_at(0, commit_mark(file->stamp().size));
  }
  return file_;
}

std::uint64_t Draft::content() const {
  std::vector<Frame> frames = table_;
  std::erase_if(frames, [](const Frame& frame) { return frame.bytes == 0; });
  return content_of(frames);
}

} // namespace annals::store
