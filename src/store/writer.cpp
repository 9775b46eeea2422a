#include "store/writer.hpp"

#include "os/interruption.hpp"
#include "os/log.hpp"
#include "os/workers.hpp"
#include "store/recovery.hpp"

#include <annals/error.hpp>

#include <utility>

namespace annals::store {
namespace {

/// An interruption waits for a group's names, so it is small where each needs a sync of its own.
constexpr std::size_t max_group_size = 32;
constexpr std::size_t max_group_to_sync_at_once = 512;
/// Of the records' text. The last group is waited for, so it must not be large.
constexpr std::uint64_t max_group_bytes = std::uint64_t{32} << 20;
/// For 64 small files, one sync of the file system takes a third of the time of a sync for each. It gains for this many
/// large ones too.
constexpr std::size_t min_group_to_sync_at_once = 16;
/// A sync is mostly waiting, and the disk serves several with one flush. Against 1, this saves small files 8% in time.
constexpr std::size_t max_syncing_groups = 4;
constexpr std::size_t max_row_bytes = std::size_t{8} << 20;
/// The memory that a row takes besides its text.
constexpr std::size_t row_overhead = 400;

} // namespace

Writer::Writer(Store store, Mode mode, const std::function<void()>& on_wait, os::Deadline deadline)
    : store_(std::move(store)) {
  if (mode == Mode::discard) {
    return;
  }
  os::make_private_directories(store_.records_folder());
  lock_ = os::File::open_directory(store_.folder());
  lock_->lock(on_wait, deadline);
  recover(store_);
  // Each queued record holds a descriptor, and half of them are the workers'.
  group_size_ = std::clamp<std::size_t>(os::spare_descriptors() / 2 / (max_syncing_groups + 1), 1,
                                        lock_->can_sync_file_system() ? max_group_to_sync_at_once : max_group_size);
}

Draft Writer::draft(Form form) const {
  return Draft(lock_ ? store_.records_folder() : fs::temp_directory_path(), form);
}

void Writer::publish(StoredRecord& record, std::shared_ptr<DraftFile> file, bool replaces, std::vector<IndexRow> rows) {
  record.unpublished = file;
  if (!lock_) {
    record.discarded = std::move(file);
    return;
  }
  rows.push_back(Catalog::metadata_row(record.info));
  enqueue({record.info.id, std::move(file), replaces, {record.state(), std::move(rows)}}, record.info.bytes);
}

void Writer::append(const StoredRecord& record, std::shared_ptr<DraftFile> addition, GrowingFile base,
                    std::vector<IndexRow> rows) {
  if (lock_) {
    rows.push_back(Catalog::metadata_row(record.info));
    enqueue({record.info.id, std::move(addition), true, {record.state(), std::move(rows)}, std::move(base)}, 0);
  }
}

void Writer::cut_leftover(const Record& record) {
  const std::scoped_lock guard(mutex_);
  record.cut_leftover();
}

void Writer::enqueue(Queued record, std::uint64_t bytes) {
  const std::scoped_lock guard(mutex_);
  queue_.push_back(std::move(record));
  queued_bytes_ += bytes;
  if (queue_.size() >= group_size_ || queued_bytes_ >= max_group_bytes) {
    start_group();
  }
}

void Writer::start_group() {
  if (groups_.size() >= (group_size_ > 1 ? max_syncing_groups : 1)) {
    groups_.front().get();
    groups_.pop_front();
  }
  // Groups sync their files side by side, but get their names in order.
  auto publish = [this](std::vector<Queued> group, std::shared_future<void> earlier) {
    std::map<std::string, std::string> failures = sync_files(group);
    if (earlier.valid()) {
      std::exchange(earlier, {}).get();
    }
    failures_.merge(failures);
    name_group(group);
  };
  queued_bytes_ = 0;
  groups_.emplace_back(std::async(std::launch::async, publish, std::exchange(queue_, {}),
                                  groups_.empty() ? std::shared_future<void>() : groups_.back()));
}

bool Writer::sync_at_once(const std::vector<Queued>& group) const {
  return group.size() >= min_group_to_sync_at_once && lock_ && lock_->sync_file_system();
}

/// Returns an error message, by record id, for each that failed.
std::map<std::string, std::string> Writer::sync_files(std::vector<Queued>& group) const {
  std::map<std::string, std::string> failures;
  const auto for_each_file = [&](const std::function<void(const os::File&)>& step) {
    for_each_good(group, failures, [&](const Queued& record) {
      if (!record.base) {
        step(*record.file->on_disk());
      }
    });
  };
  for_each_file([](const os::File&) {}); // Writes those that wait in memory.
  if (sync_at_once(group)) {
    for_each_file(&os::File::check_written);
  } else {
    for_each_file(&os::File::start_sync);
    for_each_file(&os::File::sync);
  }
  return failures;
}

void Writer::give_name(const Queued& record) {
  const fs::path& path = record.path();
  if (record.base) {
    const os::FileStamp stamp = record.base->file.stamp();
    if (stamp.size != record.base->end || stamp.inode != os::FileStamp::at(path).inode) {
      throw Error("write-failed", path.string() + " changed while it was being extended");
    }
    ++unsynced_; // A failure leaves the flag for the next writer.
    append_in_place(record.base->file, record.base->end, *record.file->on_disk());
    --unsynced_;
  } else if (record.replaces) {
    record.file->on_disk()->replace(path, store_.records_folder() / os::passing_name);
  } else if (!record.file->on_disk()->link_as(path)) {
    os::throw_errno("write-failed", path);
  }
}

void Writer::for_each_good(std::vector<Queued>& group, std::map<std::string, std::string>& failures,
                           const std::function<void(Queued&)>& step) {
  for (Queued& record : group) {
    try {
      if (!failures.contains(record.id)) {
        step(record);
      }
    } catch (const Error& error) {
      failures.emplace(record.id, error.what());
    }
  }
}

void Writer::name_group(std::vector<Queued>& group) {
  const os::Uninterrupted uninterrupted;
  const fs::path flag = unsynced_flag(store_);
  std::optional<os::File> flag_file;
  std::set<std::string_view> made;
  for_each_good(group, failures_, [&](Queued& record) {
    if (!flag_file) {
      before_naming_();
      if (purges_catalog_.exchange(false) && !removed_catalog_) {
        removed_catalog_ = store_.catalog().remove();
      }
      flag_file = os::File::create(flag);
    }
    if (!made.contains(record.folder())) {
      os::make_private_directory(record.folder());
      made.insert(record.folder());
    }
    // Session indexes go by a folder's times, which stay if a record's file is kept. The first call covers a crash,
    // and the second a reader that came between.
    const auto touch_folder = [&] {
      if (std::error_code ignored; record.replaces) {
        fs::last_write_time(record.folder(), fs::file_time_type::clock::now(), ignored);
      }
    };
    touch_folder();
    rows_may_be_stale_ = rows_may_be_stale_ || record.replaces;
    give_name(record);
    touch_folder();
    ++unsynced_;
    record.rows.record.stamp = os::FileStamp::at(record.path());
  });
  sync_names(group);
  if (std::error_code ignored; flag_file && unsynced_ == 0) {
    fs::remove(flag, ignored);
  }
  if (row_bytes_ > max_row_bytes) {
    write_rows();
  }
}

/// Also takes the rows of each record that is durable then.
void Writer::sync_names(std::vector<Queued>& group) {
  const bool are_synced = sync_at_once(group);
  std::set<std::string, std::less<>> synced;
  for_each_good(group, failures_, [&](Queued& record) {
    for (const std::string_view folder : {record.folder(), std::string_view(store_.records_folder().native())}) {
      if (!are_synced && !record.base && !synced.contains(folder)) {
        os::sync_directory(folder);
        synced.emplace(folder);
      }
    }
    os::log_record(record.replaces ? os::Literal("replaced") : os::Literal("added"), record.id);
    --unsynced_;
    for (const IndexRow& row : rows_.emplace_back(std::move(record.rows)).rows) {
      row_bytes_ += row.text.size() + row_overhead;
    }
  });
}

void Writer::write_rows() {
  catalog_is_partial_ = catalog_is_partial_ || !store_.catalog().exists();
  if (std::exchange(rows_may_be_stale_, false)) {
    store_.catalog().put(std::move(rows_));
  } else {
    store_.catalog().put_unchanged(rows_);
  }
  rows_.clear();
  row_bytes_ = 0;
}

std::map<std::string, std::string> Writer::finish() {
  if (lock_) {
    start_group();
    std::exchange(groups_, {}).back().get();
    write_rows();
    try {
      if (std::exchange(catalog_is_partial_, false)) {
        store_.mend_catalog();
      }
      if (const std::optional<os::RemovedTables> removed = std::exchange(removed_catalog_, std::nullopt)) {
        const Contents contents = store_.all();
        std::vector<RecordState> states(contents.records.size());
        std::ranges::transform(contents.records, states.begin(), &StoredRecord::state);
        store_.catalog().carry_over(*removed, states);
      }
    } catch (const Error& error) { // The records are safe, and the next listing repairs the catalog.
      os::log_failure("completing the catalog", error);
    }
  }
  return failures_;
}

void Writer::forget(const std::string& key) {
  const os::Uninterrupted uninterrupted;
  const fs::path flag = unsynced_flag(store_);
  os::File::create(flag);
  ++unsynced_;
  rows_may_be_stale_ = true;
  os::make_private_directory(store_.forgotten_folder());
  os::File::create(store_.forgotten_folder() / key).sync();
  os::sync_directory(store_.forgotten_folder());
  os::sync_directory(store_.folder());
  const fs::path folder = store_.records_folder() / key;
  for (const std::string& name : os::names_in(folder)) {
    os::remove_file(folder / name);
  }
  os::remove_file(folder);
  os::sync_directory(store_.records_folder());
  if (--unsynced_ == 0) {
    os::remove_file(flag);
  }
}

void Writer::purge_leftovers() {
  removed_catalog_ = store_.catalog().remove();
  remove_temporary_files(store_.records_folder());
}

} // namespace annals::store
