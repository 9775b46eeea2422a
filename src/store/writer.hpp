#pragma once

#include "os/path_text.hpp"
#include "store/draft.hpp"
#include "store/store.hpp"

#include <atomic>
#include <deque>
#include <future>
#include <mutex>

namespace annals::store {

/// The one writer of a store. It publishes records in groups while the workers write the next ones: sync the files,
/// name them, sync their folders. A growing record is appended to instead, behind its commit mark. So a crash leaves
/// each record at its last complete state.
class Writer {
public:
  enum class Mode : std::uint8_t { publish, discard };

  /// With Mode::publish, creates the store and takes its lock, calling `on_wait` first if another writer holds the
  /// lock. Throws os::Busy if the lock is still held at the `deadline`.
  Writer(Store store, Mode mode, const std::function<void()>& on_wait, os::Deadline deadline = {});

  [[nodiscard]] const Store& store() const { return store_; }
  [[nodiscard]] Draft draft(Form form = Form::packed) const;
  [[nodiscard]] Draft draft_after(const Record& base) const { return {store_.records_folder(), base}; }

  /// `step` will run, on another thread, before each group gets its names. If `step` throws Error, the group fails.
  void before_naming(std::function<void()> step) { before_naming_ = std::move(step); }

  /// Queues a finished draft. The record's path must be free unless `replaces` is set. Safe to call from any thread.
  void publish(StoredRecord& record, std::shared_ptr<DraftFile> file, bool replaces, std::vector<IndexRow> rows = {});

  /// A growing record's file, and where it ends.
  struct GrowingFile {
    os::File file;
    std::uint64_t end = 0;
  };
  /// As `publish`, for a draft from `draft_after`. Until `finish`, the record may open in its earlier state.
  void append(const StoredRecord& record, std::shared_ptr<DraftFile> addition, GrowingFile base,
              std::vector<IndexRow> rows);
  /// Durably removes what an interrupted append has left after `record`. Safe to call from any thread, if no append is
  /// queued.
  void cut_leftover(const Record& record);

  /// Waits until the queued records are durable. Returns an error message, by record id, for each that failed.
  std::map<std::string, std::string> finish();

  /// Marks the session with this key as forgotten, and then removes its records, all durably. Nothing may be
  /// queued meanwhile.
  void forget(const std::string& key);

  /// Removes the catalog and any temporary file that may hold text of records' earlier states. `finish` builds a new
  /// catalog from the rows that are still valid.
  void purge_leftovers();
  /// Has the catalog removed before the next records get their names. Safe to call from any thread.
  void purge_catalog_first() { purges_catalog_ = true; }

private:
  struct Queued {
    std::string id;
    std::shared_ptr<DraftFile> file;
    bool replaces = false;
    RecordRows rows;                 ///< Its stamp is set once the file has its name.
    std::optional<GrowingFile> base; ///< Set if `file` is only an addition to that.

    [[nodiscard]] const fs::path& path() const { return rows.record.path; }
    [[nodiscard]] std::string_view folder() const { return os::folder_of(path().native()); }
  };

  void enqueue(Queued record, std::uint64_t bytes);
  void start_group();
  void give_name(const Queued& record);
  /// Syncs the whole file system, if that is quicker for `group`. Otherwise returns false.
  [[nodiscard]] bool sync_at_once(const std::vector<Queued>& group) const;
  [[nodiscard]] std::map<std::string, std::string> sync_files(std::vector<Queued>& group) const;
  /// Calls `step` for each record that is not among `failures`. If `step` throws Error, that record joins them.
  static void for_each_good(std::vector<Queued>& group, std::map<std::string, std::string>& failures,
                            const std::function<void(Queued&)>& step);
  void name_group(std::vector<Queued>& group);
  void sync_names(std::vector<Queued>& group);
  void write_rows();

  Store store_;
  std::size_t group_size_ = 1;
  std::optional<os::File> lock_;
  std::function<void()> before_naming_ = [] {};
  std::vector<RecordRows> rows_; ///< Not in the catalog yet.
  std::size_t row_bytes_ = 0;
  bool rows_may_be_stale_ = false; ///< A record has been replaced or removed since the rows were last written.
  std::optional<os::RemovedTables> removed_catalog_;
  std::atomic<bool> purges_catalog_ = false;
  bool catalog_is_partial_ = false;
  std::size_t unsynced_ = 0; ///< Names that are visible, but not durable.
  std::map<std::string, std::string> failures_;
  std::mutex mutex_;
  std::vector<Queued> queue_;
  std::uint64_t queued_bytes_ = 0;
  /// The oldest first. Declared last, so that the tasks end before the members they use.
  std::deque<std::shared_future<void>> groups_;
};

} // namespace annals::store
