#include "ingest/session_records.hpp"

#include "hash/checksum.hpp"
#include "ingest/ownership.hpp"
#include "store/folders.hpp"
#include "store/write/subject.hpp"

#include <algorithm>

namespace annals::ingesting {
namespace {

/// About 12 MB.
constexpr std::size_t records_kept = 4000;

std::uint64_t state_hash(std::string_view id, std::string_view digest, std::string_view stamp) {
  return hash::checksum(stamp, hash::checksum(digest, hash::checksum(id)));
}

} // namespace

bool StoredSession::covers(const CachedSource& cached) const {
  return cached.fresh &&
         std::ranges::binary_search(records, state_hash(cached.record_id, cached.record_digest, cached.record_stamp));
}

store::SubjectRecords SessionRecords::of(const std::string& subject) const {
  const auto found = by_subject.find(subject);
  return {.all = found == by_subject.end() ? std::vector<store::StoredRecord>() : found->second,
          .is_new_session = by_subject.empty() && !has_damage};
}

void SessionRecordCache::recall(const CachedSource& cached, const std::string* agent_id) {
  // An adopted record also names its project, which the cache does not keep.
  if (cached.fresh && !cached.record_via.empty() && cached.record_via != name_of(Via::adopted)) {
    recalled_[state_hash(cached.record_id, "", cached.record_stamp)] = {
        state_hash(cached.record_id, cached.record_digest, cached.record_stamp),
        agent_id != nullptr ? std::optional(StoredSession::Thread{*agent_id, cached.record_via}) : std::nullopt};
  }
}

const StoredSession& SessionRecordCache::session(const std::string& session_id) {
  if (const std::shared_lock guard(mutex_); summaries_.contains(session_id)) {
    return summaries_.at(session_id);
  }
  std::optional<StoredSession> recalled = recalled_session(session_id);
  StoredSession summary = recalled ? std::move(*recalled) : read_session(session_id);
  summary.forgotten = has_forgotten_any_ && store_.has_forgotten(session_id);
  std::ranges::sort(summary.records);
  const std::scoped_lock guard(mutex_);
  return summaries_.try_emplace(session_id, std::move(summary)).first->second;
}

std::optional<StoredSession> SessionRecordCache::recalled_session(const std::string& session_id) const {
  if (recalled_.empty()) {
    return std::nullopt;
  }
  StoredSession summary;
  for (const auto& [id, stamp] : store::record_stamps(store_, store::session_key(session_id))) {
    const auto found = recalled_.find(state_hash(id, "", stamp.text()));
    if (found == recalled_.end()) {
      return std::nullopt;
    }
    summary.records.push_back(found->second.state);
    if (const std::optional<StoredSession::Thread>& thread = found->second.thread) {
      summary.threads.push_back(*thread);
    }
  }
  return summary.records.empty() ? std::nullopt : std::optional(std::move(summary));
}

StoredSession SessionRecordCache::read_session(const std::string& session_id) {
  StoredSession summary;
  const auto all = of(session_id);
  for (const auto& [subject, records] : all->by_subject) {
    for (const store::StoredRecord& record : records) {
      summary.records.push_back(state_hash(record.info.id, record.info.source_digest, record.stamp.text()));
      if (record.info.is_transcript()) {
        summary.threads.push_back({record.info.agent_id, record.info.via});
      }
      if (record.info.via == "adopted") {
        summary.adopted_project = record.info.labels["adopted_project"];
      }
    }
  }
  return summary;
}

std::shared_ptr<const SessionRecords> SessionRecordCache::of(const std::string& session_id) {
  if (const std::shared_lock guard(mutex_); sessions_.contains(session_id)) {
    return sessions_.at(session_id).records;
  }
  store::Contents contents = store_.session(session_id);
  const auto records = std::make_shared<SessionRecords>();
  records->has_damage = !contents.damage.empty();
  for (store::StoredRecord& record : contents.records) {
    records->by_subject[store::record_id(record.info, 0)].push_back(std::move(record));
  }
  // A worker that read later than another may have seen this run's writes, so the first reading is kept.
  const std::scoped_lock guard(mutex_);
  damage_.insert(contents.damage.begin(), contents.damage.end());
  if (records_read_ > records_kept) {
    std::erase_if(sessions_,
                  [](const auto& entry) { return !entry.second.changed && entry.second.records.use_count() == 1; });
    records_read_ = 0;
  }
  records_read_ += contents.records.size();
  const bool is_new = contents.records.empty() && !records->has_damage;
  return sessions_.try_emplace(session_id, Entry{is_new ? nothing_ : records}).first->second.records;
}

void SessionRecordCache::mark_changed(const std::string& session_id) {
  const std::scoped_lock guard(mutex_);
  sessions_.at(session_id).changed = true;
}

} // namespace annals::ingesting
