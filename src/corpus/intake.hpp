// The one write path: a source's bytes, through the redactor, into a new, an extended or no record.
#pragma once

#include "corpus/comparison.hpp"
#include "corpus/destination.hpp"
#include "store/writer.hpp"
#include "transcript/harness.hpp"

namespace annals::corpus {

/// Why the destination may have it.
struct Provenance {
  std::string via;
  std::string adopted_project;
  bool voted = false; ///< Whether a recorded directory lies in the destination.
};

struct Outcome {
  std::string record_id;
  std::string status;        ///< "stored", "extended" or "unchanged".
  std::string source_digest; ///< The record's, which now holds all of the source that is not held back.
  std::map<std::string, std::uint64_t> redactions;
  std::uint64_t damaged_lines = 0;
};

/// Use it in order: construct, `read`, and `commit` once the owner is settled. Without that, nothing is stored.
class Intake {
public:
  /// `subject` comes from `first_record`, and `records` are the subject's; `commit` keeps them up to date.
  /// Hashes as much of `source` as a record may hold already.
  Intake(const Destination& destination, store::Writer& writer, redact::Redactor& redactor, store::RecordInfo subject,
         std::vector<store::StoredRecord>& records, io::ByteSource& source);

  /// The record that holds the beginning of the source, if there is one. `read` goes on from there.
  [[nodiscard]] const store::RecordInfo* base() const { return base_ ? &base_->info() : nullptr; }

  /// Redacts the rest, and shows it to `on_source` block by block. A transcript's entries are added to `evidence`.
  /// Returns how many bytes at the end are held back.
  std::size_t read(transcript::Evidence& evidence, const std::function<void(std::string_view)>& on_source);

  /// What the record will say of itself. `read` fills it, and the caller may add what it knows from elsewhere.
  transcript::Outline& outline() { return outline_; }

  [[nodiscard]] std::uint64_t source_bytes() const { return source_bytes_; }

  Outcome commit(const Provenance& provenance);

private:
  [[nodiscard]] redact::Input input() const;
  [[nodiscard]] std::string digest_of(const io::Sha256& hash) const;
  void find_base();
  void resume_from_base();
  store::Draft& draft();
  [[nodiscard]] Relation relation_to(const store::StoredRecord& record);
  [[nodiscard]] store::RecordInfo new_record(const Provenance& provenance) const;
  void describe(store::RecordInfo& info);
  Outcome publish(store::RecordInfo info, const Provenance& provenance, store::StoredRecord* replaced);

  const Destination& destination_;
  store::Writer& writer_;
  redact::Redactor& redactor_;
  store::RecordInfo subject_;
  std::vector<store::StoredRecord>& records_;
  io::ByteSource& source_;

  store::StoredRecord* earlier_ = nullptr; ///< The record whose digest the beginning of the source has.
  std::optional<store::Record> base_;      ///< The same, if its text is kept.
  std::optional<store::Draft> draft_;
  io::Sha256 hash_;
  std::uint64_t source_bytes_ = 0;
  transcript::Outline outline_;
  store::MaskCounts masks_; ///< The base's, once there is a draft, and the new ones.
  std::map<std::string, std::uint64_t, std::less<>> new_masks_;
  std::uint64_t damaged_lines_ = 0;
};

} // namespace annals::corpus
