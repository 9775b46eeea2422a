#include "index/row_builder.hpp"

namespace annals::index {

std::optional<StreamIndex> cached_stream_index(const store::Store& store, const store::Record& record) {
  std::optional<StreamIndex> found;
  store.catalog().visit_rows(stream_index_rows.table(), {record.state()},
                             [&](std::size_t, std::string_view row) { found = StreamIndex::from_json(row); });
  return found;
}

RowBuilder::RowBuilder(const store::Store& store, std::string_view harness, redact::Redactor& redactor)
    : store_(store), harness_(harness::harness_named(harness)), redactor_(redactor),
      keys_suffice_(harness_ != nullptr && harness_->sub_agents.probe_literals().empty()) {}

void RowBuilder::begin(const store::Record* base) {
  give_up();
  if (harness_ != nullptr && base != nullptr) {
    stream_index_ = cached_stream_index(store_, *base);
  } else if (harness_ != nullptr) {
    stream_index_.emplace();
    usage_.emplace(*harness_);
  }
}

void RowBuilder::add_entry(json::Json entry, std::string_view line, bool is_masked) {
  if (entry && is_masked && (usage_ || stream_index_)) {
    thread_local redact::EntryReader masked_entries;
    entry = masked_entries.read(line);
  }
  if (!entry) { // To parse so long a line again would double the run's memory. A reader derives the rows instead.
    give_up();
  }
  // Usage grows with its transcript, and a run's memory must not.
  constexpr std::size_t max_usage_items = 150'000;
  if (usage_ && usage_->items() > max_usage_items) {
    usage_.reset();
  }
  if (usage_) {
    usage_->add(entry);
  }
  if (stream_index_ && (!keys_suffice_ || stream_index_->may_learn_from(entry, *harness_))) {
    stream_index_->add(line, *harness_);
  }
}

void RowBuilder::add_text(std::string_view lines) {
  if (stream_index_) {
    stream_index_->add(lines, *harness_);
  }
}

void RowBuilder::give_up() {
  stream_index_.reset();
  usage_.reset();
}

std::vector<store::IndexRow> RowBuilder::rows() {
  std::vector<store::IndexRow> made;
  // An entry in which only a home folder was masked is not parsed again, so a name may still hold the home folder.
  const auto is_clean = [&](const std::string& name) { return redactor_.text(name).text() == name; };
  if (usage_ && std::ranges::all_of(usage_->usage().names, is_clean)) {
    made = {{usage_rows.table(), usage_->usage().packed()},
            {usage_summary_rows.table(), usage_->usage().summary().packed()}};
  }
  if (stream_index_) {
    made.push_back({stream_index_rows.table(), stream_index_->to_json()});
  }
  return made;
}

} // namespace annals::index
