#include "store/writer.hpp"

#include <annals/error.hpp>

#include <utility>

#include <unistd.h>

namespace annals::store {
namespace {

/// Each queued record holds a descriptor, and two groups are open at once.
constexpr std::size_t group_size = 32;

void give_name(const io::File& file, const fs::path& path, bool replaces) {
  io::make_private_directory(path.parent_path());
  // A link cannot replace a name, so a new state passes through a second one.
  const fs::path name = replaces ? path.parent_path() / "next.tmp" : path;
  if (replaces) {
    ::unlink(name.c_str());
  }
  if (!file.link_as(name) || (replaces && std::rename(name.c_str(), path.c_str()) != 0)) {
    io::throw_errno("write-failed", path);
  }
}

} // namespace

Writer::Writer(Store store, Mode mode, const std::function<void()>& on_wait) : store_(std::move(store)) {
  if (mode == Mode::discard) {
    return;
  }
  io::make_private_directories(store_.records_folder());
  lock_ = io::File::open_directory(store_.folder());
  if (!lock_->try_lock()) {
    on_wait();
    lock_->lock();
  }
}

Draft Writer::draft() const {
  return Draft(lock_ ? store_.records_folder() : fs::temp_directory_path());
}

void Writer::publish(StoredRecord& record, std::shared_ptr<const io::File> file, bool replaces) {
  record.unpublished = file;
  if (!lock_) {
    record.discarded = std::move(file);
    return;
  }
  const std::scoped_lock guard(mutex_);
  queue_.push_back({record.info.id, record.path, std::move(file), replaces});
  if (queue_.size() >= group_size) {
    start_group();
  }
}

void Writer::start_group() {
  if (group_.valid()) {
    group_.get();
  }
  group_ = std::async(std::launch::async, [this, group = std::exchange(queue_, {})] { publish_group(group); });
}

void Writer::publish_group(const std::vector<Queued>& group) {
  const auto each = [&](const auto& step) {
    for (const Queued& record : group) {
      try {
        if (!failures_.contains(record.id)) {
          step(record);
        }
      } catch (const Error& error) {
        failures_.emplace(record.id, error.what());
      }
    }
  };
  each([](const Queued& record) { record.file->start_sync(); });
  each([](const Queued& record) { record.file->sync(); });
  each([](const Queued& record) { give_name(*record.file, record.path, record.replaces); });
  std::set<fs::path> synced;
  each([&](const Queued& record) {
    for (const fs::path& folder : {record.path.parent_path(), store_.records_folder()}) {
      if (!synced.contains(folder)) {
        io::File::open_directory(folder).sync();
        synced.insert(folder);
      }
    }
    published_.push_back(record.path);
  });
}

std::map<std::string, std::string> Writer::finish() {
  if (lock_) {
    start_group();
    group_.get();
    store_.update_catalog(std::exchange(published_, {}));
  }
  return failures_;
}

} // namespace annals::store
