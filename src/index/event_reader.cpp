#include "index/event_reader.hpp"

#include "text/text.hpp"
#include "json/writer.hpp"

namespace annals::index {
namespace {

/// A page looks this far before its entries, and further only if one of them asks for it.
constexpr std::uint64_t bytes_before = std::uint64_t{256} << 10;
constexpr std::uint64_t bytes_after = std::uint64_t{1} << 20;
/// A smaller record is read in less time than the catalog takes to store a row.
constexpr std::uint64_t min_bytes_for_row = std::uint64_t{256} << 10;

std::uint64_t back_from(std::uint64_t offset, std::uint64_t bytes) {
  return offset - std::min(offset, bytes);
}

std::string derive_hindsight(const store::Transcript& transcript) {
  const model::Hindsight found =
      HindsightScanner(transcript.harness(), transcript.text(), 0, os::to_the_end).draft().finish();
  json::Writer json;
  json.object([&] { json.field("hidden", found.hidden).field("undone", found.undone).field("failed", found.failed); });
  return json.text();
}

constexpr Deriver hindsight_rows{"hindsight", 1, derive_hindsight};

model::Hindsight hindsight_in(std::string_view row) {
  json::Parser parser;
  const json::Json members = parser.parse(row);
  const auto numbers = [&](std::string_view name) {
    std::vector<std::uint64_t> all;
    for (const json::Json number : members[name].each()) {
      all.push_back(number.count());
    }
    return all;
  };
  return {numbers("hidden"), numbers("undone"), numbers("failed")};
}

} // namespace

HindsightScanner::HindsightScanner(const harness::Harness& harness, os::ByteSource& text, std::uint64_t begin,
                                   std::uint64_t end)
    : HindsightScanner(harness, begin == 0) {
  if (!reader_) {
    return;
  }
  std::uint64_t offset = back_from(begin, 1);
  constexpr std::size_t block_bytes = std::size_t{64} << 10;
  os::LineBlocks lines(text, offset, end, block_bytes);
  offset += begin > 0 ? lines.next_line().size() : 0;
  thread_local model::EntryParser parser;
  for (std::string_view line = lines.next_line(); !line.empty(); offset += line.size(), line = lines.next_line()) {
    if (const std::optional<model::Entry> entry = parser.parse(line, offset, true)) {
      add(*entry);
    } else {
      draft_.lose_line(); // A damaged frame reads as blank lines.
    }
  }
}

void HindsightScanner::add(const model::Entry& entry) {
  draft_.move_to(entry.line, entry.offset);
  if (reader_ && (format_.knows(entry.json) || format_.is_bookkeeping(entry.json))) {
    reader_->read(entry.json);
  }
}

EventReader EventReader::nearby(Target target, const harness::Harness& harness, std::uint64_t look_until) {
  EventReader reader(std::move(target), harness);
  reader.look_until_ = look_until;
  return reader;
}

std::vector<Event> EventReader::events_of(const model::Entry& entry) {
  std::vector<Event> events = harness_->events_of(entry.json);
  apply(entry, events);
  return events;
}

void EventReader::apply(const model::Entry& entry, std::vector<Event>& events) {
  if (events.empty() || entry.offset < left_out_.copied_bytes) {
    events.clear();
    return;
  }
  if (entry.offset < covered_.begin || entry.offset >= covered_.end) {
    look_around(entry);
  }
  hindsight_.apply(entry.offset, events);
  for (Event& event : events) {
    event.undone = event.undone || entry.offset >= left_out_.undone_from;
  }
}

std::uint64_t EventReader::look_until(std::uint64_t offset) const {
  const std::uint64_t end = hindsight_.end_of_undone(offset, offset + bytes_after);
  return end > offset + (bytes_after / 2) ? end : 0;
}

void EventReader::look_around(const model::Entry& entry) {
  const store::Transcript& transcript = transcript_ ? *transcript_ : transcript_.emplace(target_);
  os::ByteSource& text = transcript.text();
  if (look_at_whole(transcript, !look_until_ || text.size().value_or(0) < min_bytes_for_row)) {
    return;
  }
  // What is covered triples each time, so that all the scans together cost little more than the last one.
  const std::uint64_t entry_end = entry.offset + entry.line.size();
  const std::uint64_t step = std::max(bytes_before, 2 * (covered_.end - covered_.begin));
  if (covered_.end == 0) {
    covered_ = {back_from(entry.offset, step), entry_end};
  } else if (entry.offset < covered_.begin) {
    covered_.begin = back_from(entry.offset, step);
  } else {
    covered_.end = entry_end + step;
  }
  const std::uint64_t end = std::max(covered_.end, look_until_.value_or(0)) + bytes_after;
  for (std::uint64_t reach = bytes_before;;) {
    const HindsightScanner scanner(*harness_, text, back_from(covered_.begin, reach), end);
    const std::uint64_t asked = scanner.draft().bytes_asked_from(covered_.begin);
    if (asked <= reach) {
      hindsight_ = scanner.draft().finish();
      return;
    }
    // A record that is not much larger than that is read once, for all later pages.
    if (transcript.record() != nullptr && text.size() <= 2 * asked && look_at_whole(transcript, true)) {
      return;
    }
    reach = asked;
  }
}

bool EventReader::look_at_whole(const store::Transcript& transcript, bool may_derive) {
  const store::RecordBody* record = transcript.record();
  std::optional<store::Store> store;
  std::string row;
  if (record != nullptr && record->info().bytes >= min_bytes_for_row && store::is_record_path(target_.path)) {
    store.emplace(store::Store::holding(target_.path))
        .catalog()
        .visit_rows(hindsight_rows.table(), {record->record().state()},
                    [&](std::size_t, std::string_view kept) { row = kept; });
  }
  if (row.empty() && may_derive) {
    row = hindsight_rows.derive(transcript);
    if (store && transcript.damage().empty()) {
      store->unless_busy([&] { store->catalog().put({{record->record().state(), {{hindsight_rows.table(), row}}}}); });
    }
  }
  if (!row.empty()) {
    hindsight_ = hindsight_in(row);
    covered_ = {0, os::to_the_end};
  }
  return !row.empty();
}

std::vector<Event> LiveEventReader::events_of(const model::Entry& entry, const store::Transcript& transcript) {
  const harness::Harness& harness = transcript.harness();
  if (!scanner_ || entry.offset < scanner_->draft().entry().end) {
    scanner_.emplace(harness, transcript.text(), back_from(entry.offset, model::HindsightDraft::near_bytes),
                     entry.offset);
  }
  scanner_->add(entry);
  std::vector<Event> events = harness.events_of(entry.json);
  scanner_->draft().apply_live(events);
  return events;
}

} // namespace annals::index
