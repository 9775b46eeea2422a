#include "store/write/sweep.hpp"

#include "os/log.hpp"
#include "redact/mask.hpp"
#include "store/worker_pool.hpp"
#include "store/write/rescan.hpp"
#include "store/write/subject.hpp"
#include "text/text.hpp"

namespace annals::store {
namespace {

/// The new tag for each old one.
using TagChanges = std::map<std::string, std::string, std::less<>>;

constexpr std::size_t max_swept_file_bytes = 256;

fs::path swept_file(const Store& store) {
  return store.folder() / "swept";
}

std::string saved_state(const Store& store) {
  try {
    return std::string(text::trimmed(os::read_small_file(swept_file(store), max_swept_file_bytes).value_or("")));
  } catch (const Error& error) {
    os::log_failure("reading the state of the last sweep", error);
    return "";
  }
}

/// In `masks`, moves the counts of truncated values to the tags of their full values. Returns the changes that applied.
TagChanges merge_cut_values(MaskCounts& masks, const TagChanges& full_tags) {
  TagChanges changed;
  for (auto& [kind, counts] : masks) {
    for (const auto& [cut, full] : full_tags) {
      if (const auto old = counts.extract(cut)) {
        counts[full] += old.mapped();
        changed.emplace(cut, full);
      }
    }
  }
  return changed;
}

/// Returns whether a mask in `text` had one of the old tags.
bool change_tags(std::string& text, const TagChanges& tags) {
  bool changed = false;
  redact::visit_masks(text, [&](std::string_view /*kind*/, std::string_view tag) {
    if (const auto change = tags.find(tag); change != tags.end()) {
      std::ranges::copy(change->second, text.begin() + (tag.data() - text.data()));
      changed = true;
    }
  });
  return changed;
}

class RecordSweeper {
public:
  explicit RecordSweeper(const Sweep& job)
      : job_(job), full_tags_(job.destination.learned().values().tags_of_wholes()) {}

  /// Nothing if the record needs no change. Frames without a learned value are copied without being compressed again.
  std::optional<SweptRecord> sweep_record(const fs::path& path, Worker& worker) {
    redact::Redactor& redactor = worker.redactor();
    const auto body = Record::salvage(os::File::open(path));
    const Record& record = body->record();
    thread_local std::string buffer; // Fresh pages for each record would cost about 0.1 s a GB.
    body->swap_buffer(buffer);
    redactor.begin_thread(record.info().session_id, record.info().agent_id);
    MaskCounts masks = full_tags_.empty() || !body->damage().empty() ? MaskCounts() : record.masks();
    const TagChanges new_tags = merge_cut_values(masks, full_tags_);
    Rescan found;
    const redact::Listener listener{.on_mask = [&](const redact::Mask& mask) { found.add(mask); }};
    const auto with_rules = [&]() -> redact::Redactor* {
      // Only `migrate` may apply rules that the record has not had.
      if (record.info().is_stale(job_.destination.fingerprint())) {
        return nullptr;
      }
      redact::Redactor& ruled = worker.redactor(&job_.destination.rules());
      ruled.begin_thread(record.info().session_id, record.info().agent_id);
      return &ruled;
    };
    std::optional<Draft> draft;
    std::size_t drafted = 0;
    const auto draft_up_to = [&](std::size_t frame) -> Draft& {
      for (Draft& started = draft ? *draft : draft.emplace(job_.writer.draft()); drafted < frame; ++drafted) {
        started.copy_frame(record, drafted);
      }
      return draft.value();
    };
    for (std::size_t index = 0; index < record.frames().size(); ++index) {
      std::string_view text = body->intact_frame(index);
      std::string retagged(new_tags.empty() ? "" : text);
      const bool has_new_tag = change_tags(retagged, new_tags);
      text = has_new_tag ? std::string_view(retagged.append(json::padding, ' ')).substr(0, text.size()) : text;
      std::optional<redact::Redacted> masked = redactor.sweep(text, stored_input(record.info()), listener, with_rules);
      if (job_.applies && (masked || has_new_tag)) {
        draft_up_to(index).append(masked ? *masked : redactor.lines(text));
        drafted = index + 1;
      }
    }
    body->swap_buffer(buffer);
    found.add_labels(record, {}, redactor);
    if (job_.applies && record.has_leftover()) { // No reader sees it, but it may hold the value.
      job_.writer.cut_leftover(record);
    }
    if (found.found.empty() && new_tags.empty()) {
      return std::nullopt;
    }
    if (job_.applies) {
      std::call_once(purged_, [this] { purge_copies(job_.writer, job_.home); });
    }
    if (!body->damage().empty()) {
      throw Error("damaged-record", *body->damage().begin());
    }
    SweptRecord swept{path, record.info(), found.counts()};
    if (job_.applies) {
      publish_rescanned({path, record.info()}, full_tags_.empty() ? record.masks() : masks, std::move(found),
                        draft_up_to(record.frames().size()), job_.writer);
    }
    return swept;
  }

private:
  const Sweep& job_;
  TagChanges full_tags_; ///< From the tag of each truncated value to that of the full value.
  std::once_flag purged_;
};

/// Includes damaged files, with only their paths, since their intact frames can still be read.
std::vector<StoredRecord> unswept_records(const Sweep& job, const SweepStatus& status) {
  const Store& store = job.destination.store();
  Contents contents;
  if (job.session_ids) {
    for (const std::string& session_id : status.unswept(*job.session_ids)) {
      contents.add(store.session(session_id));
    }
  } else {
    contents = store.all(job.workers);
    const std::set<std::string> unswept = status.unswept(contents.records);
    std::erase_if(contents.records, [&](const auto& record) { return !unswept.contains(record.info.session_id); });
  }
  for (const auto& [path, message] : contents.damage) {
    contents.records.push_back({path});
  }
  return std::move(contents.records);
}

/// Removes the cache of sources if it holds a learned value. The cache also has the ids and directories of files that
/// no store holds.
void purge_cache_of_values(const Sweep& job, redact::Redactor& redactor) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 20;
  constexpr std::size_t overlap = std::size_t{8} << 10;
  const fs::path cache = job.home.source_cache();
  if (std::error_code ignored; !job.applies || job.session_ids || !fs::is_regular_file(cache, ignored)) {
    return;
  }
  const os::File file = os::File::open(cache);
  std::string piece(piece_bytes + overlap, '\0');
  redactor.begin_thread("", "");
  for (std::uint64_t offset = 0; offset < file.stamp().size; offset += piece_bytes) {
    if (redactor.finds_secret({piece.data(), file.read_at(offset, piece.data(), piece.size())})) {
      os::DerivedTable::remove(cache);
      return;
    }
  }
}

std::vector<SweptRecord> sweep_records(const Sweep& job, const std::vector<StoredRecord>& records) {
  os::log_step("records to sweep for learned values", records.size());
  const auto rules = job.destination.rules().without_rules();
  WorkerPool pool(*rules, job.destination.tag_key(), job.destination.learned().values(), job.workers);
  purge_cache_of_values(job, pool.worker().redactor());
  RecordSweeper sweeper(job);
  std::vector<std::uint64_t> bytes(records.size());
  std::ranges::transform(records, bytes.begin(), [](const auto& record) { return record.info.bytes; });
  std::mutex mutex;
  std::vector<SweptRecord> swept;
  pool.by_size(bytes, {}, [&](std::size_t index, Worker& worker) {
    std::optional<SweptRecord> result;
    try {
      pool.with_enough_memory([&] { result = sweeper.sweep_record(records[index].path, worker); });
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

SweepStatus::SweepStatus(Store store, const LearnedFile& learned)
    : store_(std::move(store)), state_(learned.state()),
      store_is_swept_(state_.empty() || saved_state(store_) == state_) {}

std::set<std::string> SweepStatus::unswept(const std::set<std::string>& session_ids) const {
  if (store_is_swept_) {
    return {};
  }
  std::set<std::string> left;
  std::vector<std::string> keys(session_ids.size());
  std::ranges::transform(session_ids, keys.begin(), session_key);
  auto session_id = session_ids.begin();
  for (const std::string& state : store_.catalog().sweep_states(keys)) {
    if (state != state_) {
      left.insert(*session_id);
    }
    ++session_id;
  }
  return left;
}

std::set<std::string> SweepStatus::unswept(const std::vector<StoredRecord>& records) const {
  std::set<std::string> session_ids;
  for (const StoredRecord& record : std::span(records).first(store_is_swept_ ? 0 : records.size())) {
    session_ids.insert(record.info.session_id);
  }
  return unswept(session_ids);
}

void SweepStatus::mark_store_swept() const {
  if (!store_is_swept_) {
    os::replace_file(swept_file(store_), state_ + "\n");
  }
}

void SweepStatus::mark_swept(const std::set<std::string>& session_ids) const {
  os::DerivedTable::Rows rows;
  for (const std::string& session_id : unswept(session_ids)) {
    rows.emplace_back(session_key(session_id), state_);
  }
  store_.catalog().set_sweep_states(rows);
}

void prepare_to_learn(const Destination& destination, Writer& writer, bool applies) {
  if (!applies) {
    return;
  }
  LearnedFile& learned = destination.learned();
  learned.sync();
  writer.before_naming([&learned] { learned.sync(); });
  if (fs::is_empty(destination.store().records_folder())) {
    SweepStatus(destination.store(), learned).mark_store_swept();
  }
}

std::vector<SweptRecord> sweep(const Sweep& job) {
  LearnedFile& learned = job.destination.learned();
  learned.sync();
  const SweepStatus status(job.destination.store(), learned);
  if (status.store_is_swept()) {
    return {};
  }
  const std::vector<StoredRecord> records = unswept_records(job, status);
  std::vector<SweptRecord> swept =
      records.empty() && job.session_ids ? std::vector<SweptRecord>() : sweep_records(job, records);
  if (job.applies && std::ranges::all_of(swept, [](const SweptRecord& record) { return record.reason.empty(); })) {
    job.session_ids ? status.mark_swept(*job.session_ids) : status.mark_store_swept();
  }
  return swept;
}

} // namespace annals::store
