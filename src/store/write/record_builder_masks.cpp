// The masks and learned values that a RecordBuilder takes over from what was stored before.
#include "store/write/record_builder.hpp"

#include "model/entries.hpp"
#include "os/log.hpp"
#include "redact/mask.hpp"
#include "store/write/subject.hpp"

#include <annals/error.hpp>

namespace annals::store {
namespace {

/// Masks are carried over from this many of a thread's records, the likeliest to be continued first. Each takes a
/// descriptor and a frame's memory.
constexpr std::size_t max_records_followed = 4;

} // namespace

/// A record holds only masks, so the values in the stored part can be learned only from the source.
void RecordBuilder::learn_from_stored_part() {
  if (!is_import() && earlier_.record->info.learned_into != destination_.learned().id()) {
    os::LineBlocks blocks(source_, 0, earlier_.bytes);
    redactor_.stream(blocks, stored_input(subject_), {.on_block = [](std::string_view, const redact::Redacted&) {}});
  }
}

std::deque<KeptMasks> RecordBuilder::older_masks() const {
  using Proof = KeptMasks::Proof;
  std::deque<KeptMasks> older;
  std::vector<std::reference_wrapper<const StoredRecord>> likeliest(records_.begin(), records_.end());
  std::ranges::sort(likeliest, std::greater(), [this](const StoredRecord& record) {
    return std::pair(&record == earlier_.record, record.info.sequence);
  });
  try {
    for (const StoredRecord& record : std::span(likeliest).first(std::min(likeliest.size(), max_records_followed))) {
      const RecordInfo& info = record.info;
      const bool has_our_key = !info.learned_into.empty() && info.learned_into == destination_.learned().id();
      const Proof otherwise = has_our_key ? Proof::tags : Proof::none;
      older.emplace_back(std::make_unique<RecordBody>(record.open(), std::vector<std::string>()), destination_,
                         &record == earlier_.record && !revision_ ? Proof::digest : otherwise,
                         info.is_stale(destination_.fingerprint()) || !info.other_rules.empty());
    }
    // The first record may be too damaged to be among `records_`.
    if (records_.empty() && is_name_taken(subject_)) {
      older.emplace_back(Record::salvage(os::File::open(writer_.store().path_of(subject_))), destination_, Proof::none,
                         true);
    }
  } catch (const Error& error) { // What cannot be opened is not replaced either.
    os::log_failure("reading an earlier record's masks", error);
  }
  return older;
}

std::optional<redact::Redacted> RecordBuilder::add_older_masks(std::deque<KeptMasks>& older, std::string_view source,
                                                               const redact::Redacted& fresh) {
  if (older.empty()) {
    return std::nullopt;
  }
  std::string text = fresh.text();
  std::string kept;
  for (KeptMasks& record : older) {
    text = record.apply(source, text, kept);
  }
  if (text == fresh.text()) {
    return std::nullopt;
  }
  count_masks(kept);
  if (observer_ != nullptr) { // The observer has seen text that these masks hide.
    draft();
    observer_->give_up();
  }
  has_older_masks_ = true;
  return redactor_.lines(text);
}

void RecordBuilder::count_masks(std::string_view text) {
  redact::visit_masks(
      text, [this](std::string_view kind, std::string_view tag) { ++entry_for(entry_for(masks_, kind), tag); });
}

/// The outline was made from the source, so its title may show what only an older mask hides.
void RecordBuilder::outline_from_draft() {
  if (harness_ == nullptr) {
    return;
  }
  model::Outline masked;
  const auto body = draft().body();
  model::Entries entries(*body);
  while (const std::optional<model::Entry> entry = entries.next()) {
    harness_->format.outline(entry->json, {subject_.session_id, subject_.agent_id}, masked);
  }
  if (masked.title_source == outline_.title_source) {
    outline_.title = std::move(masked.title);
  }
}

/// Counts the masks that a restored transcript brings back from its record, which this run's redactor has not made.
void RecordBuilder::keep_masks_of(const StoredRecord& record) {
  const MaskCounts known = record.open().masks();
  MaskCounts found;
  const auto body = draft().body();
  os::LineBlocks blocks(*body);
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    redact::visit_masks(block, [&](std::string_view kind, std::string_view tag) {
      if (const auto tags = known.find(kind); tags != known.end() && tags->second.contains(tag)) {
        entry_for(entry_for(masks_, kind), tag) = ++entry_for(entry_for(found, kind), tag);
      }
    });
  }
}

} // namespace annals::store
