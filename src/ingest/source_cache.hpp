// What earlier runs saw in source files, so that an unchanged one is not opened again. It holds evidence, never a
// verdict: directories are resolved, and records' files looked at, anew on each run.
#pragma once

#include "ingest/discovery.hpp"
#include "ingest/packed_evidence.hpp"
#include "os/derived_table.hpp"
#include "os/workers.hpp"
#include "redact/redactor.hpp"

#include <chrono>
#include <mutex>

namespace annals::ingesting {

struct CachedSource {
  bool fresh = false;            ///< The file has not changed since it was cached.
  PackedEvidence evidence;       ///< Of the whole file, when it was cached.
  std::string record_id;         ///< The record that held the whole file, if any.
  std::string record_digest;     ///< The record's source digest at that time.
  std::string record_stamp;      ///< If the record's file has changed since, it is checked again.
  std::string record_via;        ///< The record's own. Empty if other files of the run may have changed it since.
  std::uint64_t name_digest = 0; ///< Of the title that the session had been given outside the file, or 0.
  std::uint64_t bytes = 0;       ///< The file's length without what was held back.
  std::uint64_t held_back_bytes = 0;
  std::string samples; ///< See `samples_of`. Empty unless a hook may go on from `bytes` on trust.
  std::string link;    ///< See store::Outcome, as for the next.
  bool is_provisional = false;
};

class SourceCache {
public:
  /// Construct the cache before the files are stamped. If `learned_id` changes, every file is read again, for the
  /// values that it may teach. A provisional file is fresh only `for_turn`: any other run has to settle its record.
  SourceCache(const fs::path& file, const hash::Hmac& key, std::string learned_id, bool for_turn = false);

  /// Sets `cached` in each of `files` that has been seen before.
  template <typename Files>
  void load(Files& files, unsigned workers) const {
    constexpr std::size_t batch_size = 1024;
    const std::size_t batches = (files.size() + batch_size - 1) / batch_size;
    os::run_in_parallel(batches, os::worker_count(workers), [&](std::size_t batch, unsigned) {
      const std::size_t first = batch * batch_size;
      std::vector<std::string> keys;
      for (std::size_t index = first; index < std::min(first + batch_size, files.size()); ++index) {
        keys.push_back(key_of(files[index]));
      }
      json::Parser parser;
      table_.visit(keys, [&](std::size_t index, std::string_view row) {
        files[first + index].cached = read(parser.parse(row), files[first + index]);
      });
    });
  }

  /// As Source::list, which reads every row of a database. The threads of an unchanged one come from the cache.
  std::vector<harness::SourceItem> threads_in(const FoundFile& database);
  /// Remembers what `threads_in` has listed, unless an id holds a secret. `redactor` is called only if there is any.
  void remember_listings(const std::function<redact::Redactor&()>& redactor);

  /// Call it once a run has masked all that it will. Masking a stored value removes the cache's file, and then the
  /// unchanged files must be remembered again too.
  void notice_removal() { was_removed_ = !fs::exists(file_); }
  /// Whether a file for which `load` gave `cached` has to be remembered.
  [[nodiscard]] bool lacks(const CachedSource& cached) const { return !cached.fresh || was_removed_; }

  /// Call it once the record is published. Skips a file whose evidence holds a secret. Safe to call from any thread.
  void remember(const FoundFile& file, const CachedSource& cached, redact::Redactor& redactor);
  /// Writes the rows that `remember` has buffered.
  void save();

private:
  struct Listing {
    std::string key;
    std::string stamps; ///< Of the database and its write-ahead log, before it was listed.
    std::vector<harness::SourceItem> threads;
    bool is_cached = false;
  };

  [[nodiscard]] bool was_settled(const os::FileStamp& stamp) const;
  [[nodiscard]] std::string key_of(const FoundFile& file) const;
  [[nodiscard]] CachedSource read(json::Json json, const FoundFile& file) const;

  fs::path file_;
  bool was_removed_ = false;
  os::DerivedTable table_;
  const hash::Hmac& key_;
  std::string learned_id_;
  bool for_turn_;
  std::chrono::system_clock::time_point started_;
  std::mutex mutex_;
  os::DerivedTable::Rows rows_;
  std::vector<Listing> listings_;
};

} // namespace annals::ingesting
