// How a RecordBuilder finds the record that holds the beginning of its source.
#include "store/write/record_builder.hpp"

#include "store/write/damage.hpp"
#include "store/write/growth.hpp"

#include <algorithm>

namespace annals::store {

RecordBuilder::RecordBuilder(const Destination& destination, Writer& writer, redact::Redactor& redactor,
                             RecordInfo subject, SubjectRecords& records, os::ByteSource& source,
                             BodyObserver* observer, const std::optional<Turn>& turn)
    : destination_(destination), writer_(writer), redactor_(redactor), subject_(std::move(subject)),
      records_(records.all), probe_(records.probe), source_(source),
      observer_(subject_.is_transcript() ? observer : nullptr),
      harness_(subject_.is_transcript() ? harness::harness_named(subject_.harness) : nullptr),
      is_new_session_(records.is_new_session),
      facts_{.is_import = is_import(), .is_transcript = subject_.is_transcript()} {
  redactor_.begin_thread(subject_.session_id, subject_.agent_id);
  harness::ThreadState* state = harness::as_state(source_);
  is_large_ = facts_.is_transcript && !is_import() && state == nullptr && source_.size() >= min_growing_bytes;
  // Most sub-agents have ended when they are first stored, and settling them all would hold up the session's end.
  if (turn && is_large_ && (subject_.agent_id.empty() || !records_.empty())) {
    form_ = Form::growing;
    if (turn->start && resume_on_trust(*turn->start)) {
      return;
    }
  }
  if (!is_import()) {
    earlier_ = find_earlier_state(records_, source_, destination_.tag_key());
  } else if (const auto same_digest = std::ranges::find(records_, subject_.source_digest,
                                                        [](const auto& record) { return record.info.source_digest; });
             same_digest != records_.end()) {
    earlier_ = {&*same_digest, os::to_the_end};
  }
  if (state != nullptr && !records_.empty()) {
    // A record may hold lines that no state has any more, so a damaged one is replaced only after a comparison.
    if (!unless_damaged([&] { resume_from_latest(*state); })) {
      start_over();
    }
  } else if (earlier_.record != nullptr) {
    resume_from_earlier();
  }
}

/// Trust only ever adds to a record. Whatever would replace its text needs the proof of a whole digest.
bool RecordBuilder::resume_on_trust(const TrustedStart& start) {
  earlier_ = trust_earlier_state(records_, start, source_, destination_.tag_key());
  if (earlier_.record != nullptr) {
    resume_from_earlier();
  }
  if (!base_) {
    earlier_ = {};
    facts_.match.reset();
  }
  return base_.has_value();
}

void RecordBuilder::resume_from_earlier() {
  char next = 0;
  WriteFacts::Match& match = facts_.match.emplace(
      WriteFacts::Match{.record = static_cast<std::size_t>(earlier_.record - records_.data()),
                        .is_from_abcd = earlier_.record->info.is_from_abcd(),
                        .source_has_grown = !is_import() && source_.read_at(earlier_.bytes, &next, 1) > 0});
  match.is_damaged = !unless_damaged([&] {
    const Record& base = base_.emplace(earlier_.record->open());
    if (match.source_has_grown && facts_.keeps_text()) {
      earlier_lines_ = last_lines(base);
      match.is_cut_in_text = is_cut_in_text(earlier_lines_, source_, earlier_.bytes);
    }
    in_place_ = is_on_trust() ? open_to_append(base) : std::nullopt;
    if (match.source_has_grown && facts_.keeps_text()) {
      draft(); // Copying the frames checks them.
    } else if (!is_on_trust()) {
      base.check();
    }
  });
  if (facts_.keeps_text()) {
    hash_ = earlier_.hash;
    source_bytes_ = earlier_.bytes;
  } else {
    start_over();
  }
}

} // namespace annals::store
