#include "corpus/intake.hpp"

#include "corpus/subject.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::corpus {
namespace {

constexpr std::size_t title_characters = 120;
constexpr std::size_t label_characters = 512;

Outcome unchanged(const store::RecordInfo& info) {
  return {.record_id = info.id, .status = "unchanged", .source_digest = info.source_digest};
}

/// Returns false if `step` met a damaged record.
template <typename Step>
bool unless_damaged(const Step& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.code() != "damaged-record") {
      throw;
    }
    return false;
  }
}

template <typename Map>
typename Map::mapped_type& entry_for(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

} // namespace

Intake::Intake(const Destination& destination, store::Writer& writer, redact::Redactor& redactor,
               store::RecordInfo subject, std::vector<store::StoredRecord>& records, io::ByteSource& source)
    : destination_(destination), writer_(writer), redactor_(redactor), subject_(std::move(subject)), records_(records),
      source_(source) {
  std::ranges::stable_sort(records_, {}, [](const store::StoredRecord& record) { return record.info.source_bytes; });
  find_base();
  resume_from_base();
}

redact::Input Intake::input() const {
  return subject_.is_transcript() ? redact::Input::transcript : redact::Input::document;
}

std::string Intake::digest_of(const io::Sha256& hash) const {
  return destination_.tag_key().hex(hash.digest());
}

void Intake::find_base() {
  std::string buffer(records_.empty() ? 0 : io::LineBlocks::default_block_bytes, '\0');
  io::Sha256 hash;
  std::uint64_t offset = 0;
  for (store::StoredRecord& state : records_) {
    while (offset < state.info.source_bytes) {
      const std::size_t count = source_.read_at(
          offset, buffer.data(), std::min<std::uint64_t>(buffer.size(), state.info.source_bytes - offset));
      if (count == 0) {
        return;
      }
      hash.update({buffer.data(), count});
      offset += count;
    }
    if (digest_of(hash) == state.info.source_digest) {
      earlier_ = &state;
      hash_ = hash;
      source_bytes_ = offset;
    }
  }
}

/// Starts over where the earlier record's text is of no use: a document may have been cut in the middle of a secret,
/// and a damaged frame is better replaced while the source is still there.
void Intake::resume_from_base() {
  if (earlier_ == nullptr) {
    return;
  }
  char next = 0;
  const bool grown = source_.read_at(source_bytes_, &next, 1) > 0;
  const bool usable = (!grown || subject_.is_transcript()) && unless_damaged([&] {
                        base_ = earlier_->open();
                        if (grown) {
                          draft();
                        }
                      });
  if (!usable) {
    base_.reset();
    draft_.reset();
    masks_.clear();
    hash_ = {};
    source_bytes_ = 0;
  }
}

store::Draft& Intake::draft() {
  if (!draft_) {
    draft_ = writer_.draft();
    if (base_) {
      draft_->continue_from(*base_);
      masks_ = base_->masks();
    }
  }
  return *draft_;
}

std::size_t Intake::read(transcript::Evidence& evidence, const std::function<void(std::string_view)>& on_source) {
  const transcript::Identity identity{subject_.session_id, subject_.agent_id};
  redact::Listener listener;
  listener.on_mask = [this](const redact::Mask& mask) {
    if (!mask.tag.empty()) {
      ++entry_for(entry_for(masks_, mask.kind), mask.tag);
      ++entry_for(new_masks_, mask.kind);
    }
  };
  listener.on_block = [&](std::string_view bytes, const redact::Redacted& redacted) {
    if (!bytes.empty()) {
      on_source(bytes);
      hash_.update(bytes);
      source_bytes_ += bytes.size();
      draft().append(redacted);
    }
  };
  std::optional<io::JsonParser> salvage_parser;
  if (subject_.is_transcript()) {
    listener.on_damaged_line = [&](std::string_view line) {
      ++damaged_lines_;
      transcript::gather_from_damaged(line, salvage_parser ? *salvage_parser : salvage_parser.emplace(), evidence);
    };
    listener.on_entry = [&, harness = transcript::harness_named(subject_.harness)](io::Json entry) {
      harness->outline(entry, identity, outline_);
      transcript::gather(entry, evidence);
    };
  }
  if (base_) {
    const store::RecordInfo& info = base_->info();
    outline_ = {.started_at = info.started_at,
                .ended_at = info.ended_at,
                .title_source = static_cast<transcript::Outline::TitleSource>(info.title_rank)};
  }
  io::LineBlocks blocks(source_, source_bytes_);
  return redactor_.stream(blocks, input(), listener);
}

store::RecordInfo Intake::new_record(const Provenance& provenance) const {
  store::RecordInfo info = subject_;
  info.via = provenance.via;
  info.labels.set("adopted_project", redactor_.text(provenance.adopted_project));
  // A file that is too damaged to be among `records_` keeps its name too.
  const auto is_taken = [&] {
    return std::ranges::any_of(records_, [&](const auto& record) { return record.info.id == info.id; }) ||
           fs::exists(writer_.store().path_of(info));
  };
  while (is_taken()) {
    info.id = record_id(info, ++info.sequence);
  }
  return info;
}

void Intake::describe(store::RecordInfo& info) {
  info.started_at = outline_.started_at;
  info.ended_at = outline_.ended_at;
  if (const auto rank = static_cast<std::uint64_t>(outline_.title_source); rank >= info.title_rank) {
    info.labels.set("title", redactor_.text(outline_.title, title_characters));
    info.title_rank = rank;
  }
  for (const auto& [field, value] : outline_.lineage) {
    info.labels.set(field, redactor_.text(value, label_characters));
  }
}

Relation Intake::relation_to(const store::StoredRecord& record) {
  if (&record == earlier_) {
    return Relation::continuation;
  }
  Relation relation = Relation::different; // Beside a damaged record, a whole one is welcome.
  unless_damaged([&] { relation = compare(*draft().body(), *record.open().body(), input(), redactor_); });
  return relation;
}

Outcome Intake::commit(const Provenance& provenance) {
  if (redactor_.finds_anything(subject_.session_id) || redactor_.finds_anything(subject_.agent_id)) {
    throw Error("residual-secret", "a rule matches its session or agent id, which a record must keep; narrow the rule, "
                                   "or spare ids with `allow` in pii.json");
  }
  if (base_) {
    store::RecordInfo info = base_->info();
    describe(info);
    // With no new line, a sidecar that came late may still add to the labels.
    const bool same = source_bytes_ == info.source_bytes && info.labels == base_->info().labels;
    return same ? unchanged(info) : publish(std::move(info), provenance, earlier_);
  }
  store::StoredRecord* continued = nullptr;
  for (store::StoredRecord& record : records_) {
    const Relation relation = relation_to(record);
    if (relation == Relation::contained) {
      return unchanged(record.info);
    }
    continued = relation == Relation::continuation ? &record : continued;
  }
  // The draft of a continuation has the whole body under today's rules, so nothing is counted on from the old one.
  store::RecordInfo info = continued != nullptr ? continued->open().info() : new_record(provenance);
  info.rules.clear();
  info.damaged_lines = 0;
  describe(info);
  return publish(std::move(info), provenance, continued);
}

Outcome Intake::publish(store::RecordInfo info, const Provenance& provenance, store::StoredRecord* replaced) {
  if (!base_ || source_bytes_ > info.source_bytes) {
    info.rules.insert(destination_.fingerprint());
  }
  if (provenance.voted) {
    info.owner_votes.insert(destination_.key());
  }
  info.source_digest = digest_of(hash_);
  info.source_bytes = source_bytes_;
  info.damaged_lines += damaged_lines_;
  store::Draft& finished = draft();
  std::shared_ptr<const io::File> file = finished.finish(info, masks_);
  const fs::path path = replaced != nullptr ? replaced->path : writer_.store().path_of(info);
  store::StoredRecord& record = replaced != nullptr ? *replaced : records_.emplace_back();
  record = {path, std::move(info)};
  writer_.publish(record, std::move(file), replaced != nullptr);
  return {.record_id = record.info.id,
          .status = replaced != nullptr ? "extended" : "stored",
          .source_digest = record.info.source_digest,
          .redactions = {new_masks_.begin(), new_masks_.end()},
          .damaged_lines = damaged_lines_};
}

} // namespace annals::corpus
