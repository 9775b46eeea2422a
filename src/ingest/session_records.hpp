#pragma once

#include "ingest/source_cache.hpp"
#include "store/write/record_builder.hpp"

#include <shared_mutex>
#include <unordered_map>

namespace annals::ingesting {

/// What the destination had of a session before the run wrote anything: enough to place its files, and to spare those
/// that are unchanged.
struct StoredSession {
  struct Thread {
    std::string agent_id;
    std::string via;
  };

  bool forgotten = false;
  std::vector<Thread> threads;        ///< One for each record of a transcript.
  std::vector<std::uint64_t> records; ///< For each record, a hash of its id, digest and file stamp. Sorted.
  std::optional<std::string> adopted_project;

  /// True if the cached file is unchanged, and its record still exists, unchanged.
  [[nodiscard]] bool covers(const CachedSource& cached) const;
};

/// Those records in full, for writing to the session.
struct SessionRecords {
  std::map<std::string, std::vector<store::StoredRecord>> by_subject;
  bool has_damage = false;

  [[nodiscard]] store::SubjectRecords of(const std::string& subject) const;
};

/// Reads a session's records on first use. Those of a session that the run has not changed may be evicted and read
/// again. Safe to share between threads.
class SessionRecordCache {
public:
  explicit SessionRecordCache(const store::Store& store)
      : store_(store), has_forgotten_any_(fs::exists(store.forgotten_folder())) {}

  /// Notes what an earlier run saw of a file's record, so that `session` need not open it while its stamp is the same.
  /// `agent_id` is null for an attachment. Not thread-safe: call it before the workers start.
  void recall(const CachedSource& cached, const std::string* agent_id);

  /// Is never evicted.
  const StoredSession& session(const std::string& session_id);
  /// A caller that writes to the session must hold the result until it has called `mark_changed`.
  std::shared_ptr<const SessionRecords> of(const std::string& session_id);
  void mark_changed(const std::string& session_id);
  /// Makes `of` read the session again, with what the run has written. Not thread-safe, and the writer must be idle.
  void refresh(const std::string& session_id) { sessions_.erase(session_id); }

  /// The damaged records met so far. Not thread-safe: call it at the end of the run.
  [[nodiscard]] const std::map<fs::path, std::string>& damage() const { return damage_; }

private:
  struct Entry {
    std::shared_ptr<const SessionRecords> records;
    bool changed = false;
  };

  struct Recalled {
    std::uint64_t state = 0; ///< See StoredSession::records.
    std::optional<StoredSession::Thread> thread;
  };

  /// Nothing unless every record of the session has been recalled.
  [[nodiscard]] std::optional<StoredSession> recalled_session(const std::string& session_id) const;
  StoredSession read_session(const std::string& session_id);

  const store::Store& store_;
  bool has_forgotten_any_;
  std::unordered_map<std::uint64_t, Recalled> recalled_; ///< By a hash of the record's id and file stamp.
  std::shared_ptr<const SessionRecords> nothing_ = std::make_shared<SessionRecords>();
  std::shared_mutex mutex_;
  std::unordered_map<std::string, Entry> sessions_;
  std::unordered_map<std::string, StoredSession> summaries_;
  std::size_t records_read_ = 0; ///< Since the last eviction.
  std::map<fs::path, std::string> damage_;
};

} // namespace annals::ingesting
