// One record file: zstd frames of redacted lines, then skippable frames that describe them.
#pragma once

#include "os/byte_source.hpp"
#include "store/commit_mark.hpp"
#include "store/record_info.hpp"

#include <span>

namespace annals::store {

/// Counts of masks by kind, then by tag. There can be many, so they are stored apart from a record's other metadata.
using MaskCounts = std::map<std::string, std::map<std::string, std::uint64_t, std::less<>>, std::less<>>;

void add_masks(MaskCounts& masks, MaskCounts more);

/// As `map[key]`, but allocates no string if the key is present.
template <typename Map>
auto& entry_for(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

/// The last bytes of a trailer.
inline constexpr std::string_view footer_magic = "ANLS";

/// A packed record is never modified. A growing one has a commit mark, and gains frames and a new trailer in place.
enum class Form : std::uint8_t { packed, growing };

/// A row of the frame table. In a growing record's table, a row without text stands for a superseded trailer.
struct Frame {
  std::uint32_t stored_bytes = 0;
  std::uint32_t bytes = 0;
  std::uint32_t newlines = 0;
  std::uint32_t checksum = 0; ///< Covers the compressed bytes, so a frame can be checked without unpacking it.

  static Frame of(std::string_view stored, std::string_view text);
};

/// A hash of the checksums of a body's frames, which changes when the body does.
std::uint64_t content_of(const std::vector<Frame>& frames);

/// Everything in a record file after its last frame. `masks` are those that no earlier trailer of the file lists.
std::string trailer_of(const RecordInfo& info, const MaskCounts& masks, const std::vector<Frame>& table, Form form);

struct RecordState {
  fs::path path;
  os::FileStamp stamp;
  std::uint64_t content = 0; ///< See `content_of`.
};

class RecordBody;

/// One complete state of a record, which stays readable while the file grows or is replaced.
/// Functions throw Error("damaged-record"), Error("newer-format") or Error("unreadable").
class Record {
public:
  explicit Record(std::shared_ptr<const os::File> file);
  static Record open(const fs::path& path);
  /// The text of a record that may be damaged. If the trailer is damaged, the file is searched for frames, and `info`
  /// has only a size.
  static std::unique_ptr<RecordBody> salvage(os::File opened);

  [[nodiscard]] const os::File& file() const { return *file_; }
  [[nodiscard]] const RecordInfo& info() const { return info_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }

  [[nodiscard]] bool ends_inside_line() const { return info_.lines > offsets_.back().newlines; }

  [[nodiscard]] MaskCounts masks() const;
  [[nodiscard]] RecordState state() const { return {file_->path(), extent_.stamp, content_of(frames_)}; }

  [[nodiscard]] const Extent& extent() const { return extent_; }
  /// The frame table with which a further trailer would begin, where this state's trailer is superseded too.
  [[nodiscard]] std::vector<Frame> table_to_continue() const;
  /// The size of the superseded trailers.
  [[nodiscard]] std::uint64_t wasted_bytes() const;
  /// The labels in the superseded trailers that can be read, where they differ from the next trailer's.
  [[nodiscard]] std::vector<Labels> superseded_labels() const;
  /// Whether the file goes on after this state. Under the store's lock, that is what an interrupted append has left.
  [[nodiscard]] bool has_leftover() const { return extent_.size > extent_.end; }
  /// Removes that leftover, durably. The caller must hold the store's lock. Throws Error("write-failed").
  void cut_leftover() const;

  /// Verifies the frames, the masks and the superseded trailers, which opening does not, without decompressing the
  /// body.
  void check() const;

  /// A frame's compressed bytes, verified against their checksum.
  [[nodiscard]] std::string stored_frame(std::size_t index) const;
  void read_frame(std::size_t index, std::string& text) const;

  /// The redacted text. The result stays readable after this object is destroyed, or the record is extended.
  [[nodiscard]] std::unique_ptr<RecordBody> body() const;

private:
  friend class RecordBody;
  struct Offsets {
    std::uint64_t stored = 0;
    std::uint64_t text = 0;
    std::uint64_t newlines = 0;
  };

  struct Trailer {
    std::size_t frames_before = 0;
    std::uint64_t begin = 0;
    std::uint32_t bytes = 0;
  };
  enum class Part : std::uint8_t { masks, metadata, table };

  Record() = default;
  void add(const Frame& frame);
  void add_trailer(std::size_t bytes);
  [[nodiscard]] std::span<const Trailer> superseded() const;
  /// Nothing if that part is damaged.
  [[nodiscard]] std::optional<std::string> read_part(const Trailer& trailer, Part part) const;
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_frame(std::size_t index) const;

  std::shared_ptr<const os::File> file_;
  RecordInfo info_;
  Extent extent_;
  std::vector<Trailer> trailers_; ///< The last is the one that counts. None if it is lost.
  std::vector<Frame> frames_;
  std::vector<Offsets> offsets_{{}}; ///< Where each frame begins, and where a further one would.
};

/// A record's text. With the frame table, finding an offset or a line costs unpacking one frame.
class RecordBody final : public os::ByteSource {
public:
  explicit RecordBody(Record record) : record_(std::move(record)) {}
  /// Tolerates damage: a damaged frame is added to `damage` and reads as blank lines, so offsets and line numbers stay
  /// right.
  RecordBody(Record record, const std::vector<std::string>& damage)
      : record_(std::move(record)), damage_(damage.begin(), damage.end()), tolerant_(true) {}

  [[nodiscard]] const Record& record() const { return record_; }
  /// A message for each piece of damage found so far.
  [[nodiscard]] const std::set<std::string>& damage() const { return damage_; }
  /// A frame's text, with the padding that json::Parser needs; empty if the frame is damaged.
  std::string_view intact_frame(std::size_t index);
  /// Exchanges the memory that frames are unpacked into, so that one body after another can use the same.
  void swap_buffer(std::string& buffer);

  [[nodiscard]] const RecordInfo& info() const { return record_.info(); }

  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) override;
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return info().bytes; }
  [[nodiscard]] std::uint64_t piece_start(std::uint64_t offset) const override;
  std::uint64_t newlines_before(std::uint64_t offset) override;

  /// The offset after the first `count` newlines; nothing if there are fewer.
  std::optional<std::uint64_t> after_newlines(std::uint64_t count);

private:
  /// The last frame that begins at or before `value`, or the number of frames.
  [[nodiscard]] std::size_t frame_at(std::uint64_t value, std::uint64_t Record::Offsets::* measure) const;
  std::string_view load(std::size_t index);

  Record record_;
  std::set<std::string> damage_;
  bool tolerant_ = false;
  std::optional<std::size_t> loaded_;
  bool blanked_ = false;
  std::string text_;
};

} // namespace annals::store
