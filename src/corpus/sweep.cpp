#include "corpus/sweep.hpp"

#include "corpus/crew.hpp"
#include "corpus/rescan.hpp"
#include "corpus/subject.hpp"
#include "io/memory.hpp"
#include "io/text.hpp"
#include "redact/mask.hpp"

namespace annals::corpus {
namespace {

constexpr std::size_t max_note_bytes = 256;

using Tags = std::map<std::string, std::string, std::less<>>;

fs::path swept_file(const store::Store& store) {
  return store.folder() / "swept";
}

std::string noted_state(const store::Store& store) {
  try {
    return std::string(io::trimmed(io::read_small_file(swept_file(store), max_note_bytes).value_or("")));
  } catch (const Error&) {
    return "";
  }
}

/// Gives the masks of cut values the tags of their wholes, in `masks`. Returns the tags that it has changed.
Tags merge_cut_values(store::MaskCounts& masks, const Tags& wholes) {
  Tags changed;
  for (auto& [kind, counts] : masks) {
    for (const auto& [cut, whole] : wholes) {
      if (const auto old = counts.extract(cut)) {
        counts[whole] += old.mapped();
        changed.emplace(cut, whole);
      }
    }
  }
  return changed;
}

/// Returns whether a mask in `text` had one of the old tags.
bool change_tags(std::string& text, const Tags& tags) {
  bool changed = false;
  redact::visit_masks(text, [&](std::string_view /*kind*/, std::string_view tag) {
    if (const auto whole = tags.find(tag); whole != tags.end()) {
      std::ranges::copy(whole->second, text.begin() + (tag.data() - text.data()));
      changed = true;
    }
  });
  return changed;
}

class Sweeper {
public:
  explicit Sweeper(const Sweep& job) : job_(job), wholes_(job.destination.learned().values().tags_of_wholes()) {}

  /// Nothing if the record needs no change. Frames without a value are copied as they lie.
  std::optional<SweptRecord> sweep_record(const fs::path& path, redact::Redactor& redactor) {
    const auto body = store::Record::what_is_left(io::File::open(path));
    const store::Record& record = body->record();
    redactor.begin_thread(record.info().session_id, record.info().agent_id);
    store::MaskCounts masks = wholes_.empty() || !body->damage().empty() ? store::MaskCounts() : record.masks();
    const Tags new_tags = merge_cut_values(masks, wholes_);
    Rescan found;
    const redact::Listener listener{.on_mask = [&](const redact::Mask& mask) { found.add(mask); }};
    std::optional<store::Draft> draft;
    std::size_t drafted = 0;
    const auto draft_up_to = [&](std::size_t frame) -> store::Draft& {
      for (store::Draft& started = draft ? *draft : draft.emplace(job_.writer.draft()); drafted < frame; ++drafted) {
        started.copy_frame(record, drafted);
      }
      return draft.value();
    };
    for (std::size_t index = 0; index < record.frames().size(); ++index) {
      std::string_view text = body->intact_frame(index);
      std::string retagged(new_tags.empty() ? "" : text);
      const bool has_new_tag = change_tags(retagged, new_tags);
      text = has_new_tag ? std::string_view(retagged.append(io::json_padding, ' ')).substr(0, text.size()) : text;
      std::optional<redact::Redacted> masked = redactor.sweep(text, stored_input(record.info()), listener);
      if (job_.applies && (masked || has_new_tag)) {
        draft_up_to(index).append(masked ? *masked : redactor.lines(text));
        drafted = index + 1;
      }
    }
    found.add_labels(record.info(), {}, redactor);
    if (found.found.empty() && new_tags.empty()) {
      return std::nullopt;
    }
    if (!body->damage().empty()) {
      throw Error("damaged-record", *body->damage().begin());
    }
    SweptRecord swept{path, record.info(), found.counts()};
    if (job_.applies) {
      std::call_once(purged_, [this] { purge_copies(job_.writer, job_.home); });
      publish_rescanned({path, record.info()}, wholes_.empty() ? record.masks() : masks, std::move(found),
                        draft_up_to(record.frames().size()), job_.writer);
    }
    return swept;
  }

private:
  const Sweep& job_;
  Tags wholes_;
  std::once_flag purged_;
};

/// Damaged files are among them, with their paths alone: what is left of one can still be read.
std::vector<store::StoredRecord> unswept_records(const Sweep& job, const SweepNotes& notes) {
  const store::Store& store = job.destination.store();
  store::Contents contents;
  if (job.session_ids) {
    for (const std::string& session_id : notes.unswept(*job.session_ids)) {
      store::Contents session = store.session(session_id);
      std::ranges::move(session.records, std::back_inserter(contents.records));
      contents.damage.merge(session.damage);
    }
  } else {
    contents = store.all(job.workers);
    const std::set<std::string> unswept = notes.unswept(contents.records);
    std::erase_if(contents.records, [&](const auto& record) { return !unswept.contains(record.info.session_id); });
  }
  for (const auto& [path, message] : contents.damage) {
    contents.records.push_back({path});
  }
  return std::move(contents.records);
}

std::vector<SweptRecord> sweep_records(const Sweep& job, const std::vector<store::StoredRecord>& records) {
  const auto rules = job.destination.rules().without_rules();
  Crew crew(*rules, job.destination.tag_key(), job.destination.learned().values(), job.workers);
  Sweeper sweeper(job);
  std::vector<std::uint64_t> bytes(records.size());
  std::ranges::transform(records, bytes.begin(), [](const auto& record) { return record.info.bytes; });
  std::mutex mutex;
  std::vector<SweptRecord> swept;
  crew.by_size(bytes, {}, [&](std::size_t index, Worker& worker) {
    std::optional<SweptRecord> result;
    try {
      crew.with_enough_memory([&] { result = sweeper.sweep_record(records[index].path, worker.redactor()); });
    } catch (const Error& error) {
      result = {records[index].path, records[index].info, {}, error.code(), error.what()};
    }
    if (result) {
      const std::scoped_lock guard(mutex);
      swept.push_back(std::move(*result));
    }
  });
  const std::map<std::string, std::string> unwritten = job.writer.finish();
  for (SweptRecord& record : swept) {
    if (const auto failure = unwritten.find(record.info.id); failure != unwritten.end()) {
      record.reason = "write-failed";
      record.error = failure->second;
    }
  }
  std::ranges::sort(swept, {}, &SweptRecord::path);
  return swept;
}

} // namespace

SweepNotes::SweepNotes(store::Store store, const store::LearnedFile& learned)
    : store_(std::move(store)), state_(learned.state()),
      store_is_swept_(state_.empty() || noted_state(store_) == state_) {}

std::set<std::string> SweepNotes::unswept(const std::set<std::string>& session_ids) const {
  std::set<std::string> left;
  if (store_is_swept_) {
    return left;
  }
  std::vector<std::string> keys(session_ids.size());
  std::ranges::transform(session_ids, keys.begin(), store::session_key);
  auto session_id = session_ids.begin();
  for (const std::string& state : store_.catalog().sweep_states(keys)) {
    if (state != state_) {
      left.insert(*session_id);
    }
    ++session_id;
  }
  return left;
}

std::set<std::string> SweepNotes::unswept(const std::vector<store::StoredRecord>& records) const {
  std::set<std::string> session_ids;
  for (const store::StoredRecord& record : std::span(records).first(store_is_swept_ ? 0 : records.size())) {
    session_ids.insert(record.info.session_id);
  }
  return unswept(session_ids);
}

void SweepNotes::note_store() const {
  if (!store_is_swept_) {
    io::replace_file(swept_file(store_), state_ + "\n");
  }
}

void SweepNotes::note_sessions(const std::set<std::string>& session_ids) const {
  io::DerivedTable::Rows rows;
  for (const std::string& session_id : unswept(session_ids)) {
    rows.emplace_back(store::session_key(session_id), state_);
  }
  store_.catalog().set_sweep_states(rows);
}

void prepare_to_learn(const Destination& destination, store::Writer& writer, bool applies) {
  if (!applies) {
    return;
  }
  store::LearnedFile& learned = destination.learned();
  learned.sync();
  writer.before_naming([&learned] { learned.sync(); });
  if (fs::is_empty(destination.store().records_folder())) {
    SweepNotes(destination.store(), learned).note_store();
  }
}

std::vector<SweptRecord> sweep(const Sweep& job) {
  store::LearnedFile& learned = job.destination.learned();
  learned.sync();
  const SweepNotes notes(job.destination.store(), learned);
  if (notes.store_is_swept()) {
    return {};
  }
  const std::vector<store::StoredRecord> records = unswept_records(job, notes);
  std::vector<SweptRecord> swept = records.empty() ? std::vector<SweptRecord>() : sweep_records(job, records);
  if (job.applies && std::ranges::all_of(swept, [](const SweptRecord& record) { return record.reason.empty(); })) {
    job.session_ids ? notes.note_sessions(*job.session_ids) : notes.note_store();
  }
  return swept;
}

} // namespace annals::corpus
