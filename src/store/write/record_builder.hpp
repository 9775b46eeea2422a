// The one write path: redacts a source's bytes, and stores them as a new record, as an extension, or not at all.
#pragma once

#include "harness/harness.hpp"
#include "store/destination.hpp"
#include "store/write/comparison.hpp"
#include "store/write/earlier_state.hpp"
#include "store/write/kept_masks.hpp"
#include "store/write/revision.hpp"
#include "store/writer.hpp"

#include <deque>

namespace annals::store {

/// Why the source belongs in this store.
struct Provenance {
  std::string via;
  std::string adopted_project;
};

struct Outcome {
  enum class Status : std::uint8_t { stored, extended, unchanged };

  std::string record_id;
  fs::path record_path;
  Status status = Status::unchanged;
  std::string source_digest; ///< Covers all of the source that is not held back.
  std::string via;           ///< The record's, which it keeps from its first writing.
  std::map<std::string, std::uint64_t> redactions;
  std::uint64_t damaged_lines = 0;
  bool healed = false; ///< The record has replaced a damaged one.
  /// For a TrustedStart; empty if the source is too small to gain by one, or the digest is not the source's own.
  std::string link;
  /// The source must be offered again, without a Turn, even if it does not change.
  bool is_provisional = false;

  [[nodiscard]] bool has_written() const { return status != Status::unchanged; }
  [[nodiscard]] std::string status_name() const {
    return std::array{"stored", "extended", "unchanged"}.at(static_cast<std::size_t>(status));
  }
};

/// Marks a transcript as one that is likely to grow again soon. If it is large, its record is left unsettled.
struct Turn {
  std::optional<TrustedStart> start;
};

/// The records of one subject, shared by the builders that store its sources one after the other.
struct SubjectRecords {
  std::vector<StoredRecord> all;
  /// The session has no file, not even a damaged one, so no name has to be looked up.
  bool is_new_session = false;
  DivergenceProbe probe;
};

/// Sees a transcript's redacted lines as they are written, to make its rows for the catalog.
class BodyObserver : public harness::Part {
public:
  /// The body starts, or starts again, with the text of `base`, or empty if `base` is null.
  virtual void begin(const Record* base) = 0;
  /// `entry` was parsed before `line` was redacted. Unless `is_masked`, the two differ at most in a home folder.
  virtual void add_entry(json::Json entry, std::string_view line, bool is_masked) = 0;
  /// Lines that were redacted as plain text.
  virtual void add_text(std::string_view lines) = 0;
  virtual void add_damaged_line() = 0;
  /// The lines seen so far are not the final body, so no rows may be made from them.
  virtual void give_up() = 0;
  [[nodiscard]] virtual std::vector<IndexRow> rows() = 0;
};

/// Construct, `read`, and then `commit` once the session's owner is settled. Nothing is stored without `commit`.
class RecordBuilder {
public:
  /// Hashes the start of `source`, to find a record that already holds it. `subject` comes from `first_record`, and
  /// `records` are the subject's; `commit` keeps them up to date. `observer` is null only for an attachment. If
  /// `subject.imported_from` is set, `source` is another store's copy, and `subject` has the original's digest and
  /// length.
  RecordBuilder(const Destination& destination, Writer& writer, redact::Redactor& redactor, RecordInfo subject,
                SubjectRecords& records, os::ByteSource& source, BodyObserver* observer,
                const std::optional<Turn>& turn = std::nullopt);

  /// The record that holds the beginning of the source, if there is one. `read` goes on from there.
  [[nodiscard]] const RecordInfo* base() const { return base_ ? &base_->info() : nullptr; }

  /// Redacts the rest of the source, passing its raw bytes to `on_source` block by block. A transcript's entries are
  /// added to `evidence`. Once `has_spare_core` returns true, a second thread hashes and compresses. Returns how many
  /// bytes at the end are held back.
  std::size_t read(model::Evidence& evidence, const std::function<void(std::string_view)>& on_source,
                   const std::function<bool()>& has_spare_core = {});

  /// The record's times, title and lineage. `read` fills them in, and the caller may add what it knows from elsewhere.
  model::Outline& outline() { return outline_; }

  [[nodiscard]] std::uint64_t source_bytes() const { return source_bytes_; }

  /// Whether a later Turn would gain by a TrustedStart.
  [[nodiscard]] bool is_large() const { return is_large_; }

  Outcome commit(const Provenance& provenance);

private:
  [[nodiscard]] bool is_import() const { return !subject_.imported_from.empty(); }
  [[nodiscard]] bool is_on_trust() const { return earlier_.chain.has_value(); }
  [[nodiscard]] Comparer comparer_for(const RecordInfo& stored) const;
  /// Whether a file has the name of the record `info`, which is not among `records_`.
  [[nodiscard]] bool is_name_taken(const RecordInfo& info) const {
    return !is_new_session_ && fs::exists(writer_.store().path_of(info));
  }
  void start_over();
  Draft& draft();
  void append_block(std::string_view source, const redact::Redacted& redacted);
  redact::Listener entry_listener(model::Evidence& evidence);

  // record_builder_resume.cpp
  bool resume_on_trust(const TrustedStart& start);
  void resume_from_earlier();

  // record_builder_commit.cpp
  [[nodiscard]] WriteFacts::Candidate compare_with(const StoredRecord& record, bool surely_differs);
  void find_candidates();
  Outcome carry_out(const WritePlan& plan, RecordInfo extended, const Provenance& provenance);
  Outcome replace_body(StoredRecord& record);
  [[nodiscard]] bool can_replace_damaged(const fs::path& path);
  Outcome add_record(const Provenance& provenance);
  Outcome add_labels(StoredRecord& record);
  Outcome add_lines(StoredRecord& record, std::uint64_t shared_lines);
  [[nodiscard]] std::string source_digest() const;
  void set_source_fields(RecordInfo& info) const;
  Outcome publish(RecordInfo info, StoredRecord* replaced);

  // record_builder_revision.cpp
  void resume_from_latest(harness::ThreadState& state);
  void find_revision(harness::ThreadState& state, StoredRecord& latest);

  // record_builder_masks.cpp
  void learn_from_stored_part();
  [[nodiscard]] std::deque<KeptMasks> older_masks() const;
  /// Nothing if `older` adds none.
  std::optional<redact::Redacted> add_older_masks(std::deque<KeptMasks>& older, std::string_view source,
                                                  const redact::Redacted& fresh);
  void count_masks(std::string_view text);
  void outline_from_draft();
  void keep_masks_of(const StoredRecord& record);

  const Destination& destination_;
  Writer& writer_;
  redact::Redactor& redactor_;
  RecordInfo subject_;
  std::vector<StoredRecord>& records_;
  DivergenceProbe& probe_;
  os::ByteSource& source_;
  BodyObserver* observer_; ///< Null for an attachment.
  const harness::Harness* harness_;

  bool is_new_session_;
  bool is_large_ = false;
  Form form_ = Form::packed;
  EarlierState earlier_;
  WriteFacts facts_;
  bool healed_ = false;
  std::optional<Record> base_;       ///< The record whose text is kept.
  std::optional<os::File> in_place_; ///< The file of `base_`, if the draft will be appended to it.
  std::string earlier_lines_;        ///< The last lines of `base_`, if the source has grown.
  bool has_older_masks_ = false;     ///< The draft has masks that were carried over from an earlier record.
  std::optional<Revision> revision_; ///< If set, its lines are redacted in place of the rest of the source.
  std::optional<Draft> draft_;
  bool entry_has_mask_ = false;
  hash::Sha256 hash_;
  std::uint64_t source_bytes_ = 0;
  model::Outline outline_;
  MaskCounts masks_; ///< The new masks, plus the base's once a draft has its frames.
  std::map<std::string, std::uint64_t, std::less<>> new_masks_;
  std::uint64_t damaged_lines_ = 0;
};

} // namespace annals::store
