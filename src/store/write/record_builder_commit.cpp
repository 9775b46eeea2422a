// How a RecordBuilder gathers the facts for a plan, and carries it out.
#include "store/write/record_builder.hpp"

#include "os/log.hpp"
#include "store/write/damage.hpp"
#include "store/write/growth.hpp"
#include "store/write/subject.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::store {
namespace {

Outcome unchanged(const StoredRecord& record) {
  return {record.info.id, record.path, Outcome::Status::unchanged, record.info.source_digest, record.info.via};
}

bool is_intact(const StoredRecord& record) {
  return unless_damaged([&] { record.open().check(); });
}

} // namespace

WriteFacts::Candidate RecordBuilder::compare_with(const StoredRecord& record, bool surely_differs) {
  Comparison found{&record == earlier_.record ? Relation::continuation : Relation::different};
  const auto compare = [&] { found = comparer_for(record.info).compare(*draft().body(), *record.open().body()); };
  if (&record != earlier_.record && !surely_differs && !unless_damaged(compare) &&
      draft().body()->newlines_before(os::to_the_end) >= record.info.lines && can_replace_damaged(record.path)) {
    found = {Relation::continuation}; // Otherwise a whole record is added beside the damaged one.
  }
  return {found, !record.info.imported_from.empty(), found.relation == Relation::continuation && !is_intact(record)};
}

void RecordBuilder::find_candidates() {
  constexpr std::size_t min_records_to_probe = 3;
  const auto body =
      records_.size() >= min_records_to_probe && subject_.is_transcript() && !is_import() ? draft().body() : nullptr;
  const std::vector<DivergenceProbe::Line> lines =
      body ? DivergenceProbe::lines_of(*body) : std::vector<DivergenceProbe::Line>();
  for (const StoredRecord& record : records_) {
    bool surely_differs = false;
    if (body && record.info.imported_from.empty()) {
      unless_damaged([&] { surely_differs = probe_.differs(lines, *body, record, comparer_for(record.info)); });
    }
    if (facts_.candidates.emplace_back(compare_with(record, surely_differs)).comparison.relation ==
        Relation::contained) {
      return;
    }
  }
}

bool RecordBuilder::can_replace_damaged(const fs::path& path) {
  try {
    const auto salvaged = Record::salvage(os::File::open(path));
    return comparer_for(salvaged->info()).holds_all(*draft().body(), *salvaged) && !salvaged->damage().empty();
  } catch (const Error& error) {
    os::log_failure("salvaging a damaged record", error);
    return false; // What cannot even be opened may be whole.
  }
}

Outcome RecordBuilder::commit(const Provenance& provenance) {
  refuse_matched_ids(subject_, redactor_);
  RecordInfo extended;
  if (base_) {
    extended = base_->info();
    describe(extended, outline_, redactor_);
    facts_.has_new_labels = extended.labels != base_->info().labels; // A sidecar may have come late.
    facts_.can_be_settled = !is_on_trust() && !extended.is_settled() &&
                            (form_ == Form::packed || extended.hashed_bytes != extended.source_bytes);
  }
  facts_.has_new_text =
      !facts_.match || source_bytes_ > earlier_.bytes || (revision_ && facts_.match->source_has_grown);
  if (has_older_masks_) {
    outline_from_draft();
  }
  if (facts_.needs_candidates()) {
    find_candidates();
  }

  const WritePlan plan = plan_write(facts_);
  Outcome outcome = carry_out(plan, std::move(extended), provenance);
  const bool has_our_digest = !is_import() && outcome.source_digest == source_digest();
  for (StoredRecord& record : records_) {
    const bool is_ours = record.info.id == outcome.record_id && has_our_digest;
    if (!record.info.is_settled() && !is_ours && !is_on_trust() && !is_import()) {
      settle_as_it_is(record, writer_);
    }
    outcome.is_provisional = outcome.is_provisional || is_on_trust() || (is_ours && !record.info.is_settled());
  }
  if (is_large_ && has_our_digest) {
    outcome.link = earlier_.chain ? earlier_.chain->link() : outcome.source_digest;
  }
  return outcome;
}

Outcome RecordBuilder::carry_out(const WritePlan& plan, RecordInfo extended, const Provenance& provenance) {
  switch (plan.action) {
  case WritePlan::Action::keep:
    return unchanged(records_[plan.record]);
  case WritePlan::Action::add_labels:
    return add_labels(records_[plan.record]);
  case WritePlan::Action::settle:
    set_source_fields(extended);
    publish(std::move(extended), &records_[plan.record]);
    return unchanged(records_[plan.record]);
  case WritePlan::Action::append:
    set_source_fields(extended);
    return publish(std::move(extended), &records_[plan.record]);
  case WritePlan::Action::append_lines:
    return add_lines(records_[plan.record], plan.shared_lines);
  case WritePlan::Action::replace:
    return replace_body(records_[plan.record]);
  default:
    return add_record(provenance);
  }
}

Outcome RecordBuilder::replace_body(StoredRecord& record) {
  healed_ = !is_intact(record);
  if (!is_import() && !healed_) {
    keep_masks_of(record);
  }
  if (record.info.is_transcript()) {
    writer_.purge_catalog_first(); // Its rows may hold what the new body masks.
  }
  // The draft has the whole body under today's rules, so no count or fingerprint of the old one is carried on.
  RecordInfo info = record.info;
  info.rules.clear();
  info.damaged_lines = 0;
  if (info.title_rank == static_cast<std::uint64_t>(model::Outline::TitleSource::prompt)) {
    info.title_rank = 0; // The new body may have no prompt that counts.
  }
  info.imported_from = subject_.imported_from;
  info.labels.add_missing(subject_.labels);
  describe(info, outline_, redactor_);
  set_source_fields(info);
  return publish(std::move(info), &record);
}

Outcome RecordBuilder::add_record(const Provenance& provenance) {
  RecordInfo info = subject_;
  info.via = provenance.via;
  info.labels.set("adopted_project", redactor_.text(provenance.adopted_project));
  std::set<std::uint64_t> sequences;
  for (const StoredRecord& record : records_) {
    sequences.insert(record.info.sequence);
  }
  // A file too damaged to be among `records_` keeps its name, unless the draft has every line that can be salvaged.
  // Otherwise the new record comes after all the others.
  for (;; ++info.sequence) {
    if (!sequences.contains(info.sequence)) {
      info.id = record_id(info, info.sequence);
      const bool is_taken = is_name_taken(info);
      healed_ = is_taken && can_replace_damaged(writer_.store().path_of(info));
      if (healed_ || (!is_taken && sequences.upper_bound(info.sequence) == sequences.end())) {
        break;
      }
    }
  }
  describe(info, outline_, redactor_);
  set_source_fields(info);
  return publish(std::move(info), nullptr);
}

/// The record has all the text, but an import and its original may each know more of the lineage.
Outcome RecordBuilder::add_labels(StoredRecord& record) {
  RecordInfo described = subject_;
  describe(described, outline_, redactor_);
  RecordInfo info = record.info;
  for (const auto& [field, value] : outline_.lineage) {
    if (info.labels[field].empty()) {
      info.labels.set(field, redactor_.text(described.labels[field]));
    }
  }
  if (info.labels == record.info.labels) {
    return unchanged(record);
  }
  start_over();
  form_ = Form::packed;
  base_ = record.open();
  return publish(std::move(info), &record);
}

/// An import may be masked more coarsely than the record that it continues, so only its further lines are taken.
Outcome RecordBuilder::add_lines(StoredRecord& record, std::uint64_t shared_lines) {
  start_over();
  base_ = record.open();
  const bool ends_inside_line = base_->ends_inside_line();
  draft(); // Loads the record's masks, which the new ones are added to.
  os::LineBlocks lines(source_);
  for (source_bytes_ = 0; shared_lines > 0; --shared_lines) {
    source_bytes_ += lines.next_line().size();
  }
  source_bytes_ -= ends_inside_line ? 1U : 0U;
  model::Evidence unused;
  read(unused, [](std::string_view) {});

  RecordInfo info = record.info;
  info.imported_from = subject_.imported_from;
  describe(info, outline_, redactor_);
  set_source_fields(info);
  return publish(std::move(info), &record);
}

std::string RecordBuilder::source_digest() const {
  return earlier_.chain ? earlier_.chain->hex() : destination_.tag_key().hex(hash_.digest());
}

void RecordBuilder::set_source_fields(RecordInfo& info) const {
  if (!base_ || is_import() || (revision_ ? facts_.has_new_text : source_bytes_ > info.source_bytes)) {
    info.rules.insert(destination_.fingerprint());
    std::erase_if(info.other_rules, [this](const std::string& rules) { return !subject_.other_rules.contains(rules); });
  }
  if (!base_) {
    info.other_rules = subject_.other_rules;
    info.title_version = current_title_version;
  }
  if (!revision_ || revision_->is_current) {
    if (!is_on_trust()) {
      info.hashed_bytes = form_ == Form::growing ? source_bytes_ : 0;
    } else if (info.is_settled()) {
      info.hashed_bytes = info.source_bytes;
    }
    info.source_digest = is_import() ? subject_.source_digest : source_digest();
    info.source_bytes = is_import() ? subject_.source_bytes : source_bytes_;
  }
  info.learned_into = is_import() ? "" : destination_.learned().id();
  info.damaged_lines += damaged_lines_;
}

Outcome RecordBuilder::publish(RecordInfo info, StoredRecord* replaced) {
  Draft& finished = draft();
  std::shared_ptr<DraftFile> file = finished.finish(info, masks_);
  const fs::path path = replaced != nullptr ? replaced->path : writer_.store().path_of(info);
  StoredRecord published{.path = path, .info = std::move(info), .content = finished.content()};
  std::vector<IndexRow> rows = observer_ != nullptr ? observer_->rows() : std::vector<IndexRow>();
  if (in_place_ && base_) {
    writer_.append(published, std::move(file), {in_place_->duplicate(), base_->extent().end}, std::move(rows));
  } else {
    writer_.publish(published, std::move(file), replaced != nullptr || healed_, std::move(rows));
  }
  // `records_` changes last, because the source is tried again if memory runs out.
  StoredRecord& record = replaced != nullptr ? *replaced : records_.emplace_back();
  record = std::move(published);
  return {.record_id = record.info.id,
          .record_path = path,
          .status = replaced != nullptr ? Outcome::Status::extended : Outcome::Status::stored,
          .source_digest = record.info.source_digest,
          .via = record.info.via,
          .redactions = {new_masks_.begin(), new_masks_.end()},
          .damaged_lines = damaged_lines_,
          .healed = healed_};
}

} // namespace annals::store
