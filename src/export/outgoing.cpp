#include "export/outgoing.hpp"

#include "os/log.hpp"
#include "store/key.hpp"
#include "store/sessions/resolver.hpp"
#include "store/sessions/target.hpp"
#include "store/store_rules.hpp"
#include "store/worker_pool.hpp"
#include "store/write/rescan.hpp"
#include "store/write/sweep.hpp"
#include "text/text.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include <unistd.h>

namespace annals::exporting {
namespace {

struct OutgoingRecord {
  fs::path path;
  bool is_stale = true;
  bool changes = false;
  std::set<std::string> damage;
};

std::shared_ptr<const fs::path> temporary_folder() {
  return {new fs::path(make_temporary_folder()), [](const fs::path* folder) {
            const std::unique_ptr<const fs::path> owned(folder);
            std::error_code ignored;
            fs::remove_all(*folder, ignored);
          }};
}

/// The records that `target` needs. If it names no single session, gives the whole store, and leaves the verb to refuse
/// or interpret the name.
store::Contents records_named(const store::Store& store, const std::string& target) {
  try {
    if (target.empty()) {
      return store.all();
    }
    store::Contents contents = store::session_named(store, target).contents;
    store::add_bases(store, contents);
    return contents;
  } catch (const Error& error) {
    os::log_failure("finding the session to hand on", error);
    return store.all();
  }
}

std::vector<OutgoingRecord> candidates_in(const store::Contents& contents, const store::Store& store,
                                          store::StoreRules& rules) {
  const std::string fingerprint = rules.rules().fingerprint(rules.tag_key());
  const std::set<std::string> unswept = store::SweepStatus(store, rules.learned()).unswept(contents.records);
  std::vector<OutgoingRecord> candidates;
  candidates.reserve(contents.records.size() + contents.damage.size());
  for (const store::StoredRecord& record : contents.records) {
    candidates.push_back({record.path, record.info.is_stale(fingerprint) || unswept.contains(record.info.session_id)});
  }
  for (const auto& [path, message] : contents.damage) {
    candidates.push_back({path});
  }
  return candidates;
}

void write_copy(OutgoingRecord& candidate, const fs::path& copy, redact::Redactor& redactor) {
  const auto body = store::Record::salvage(os::File::open(candidate.path));
  store::RecordInfo info = body->info();
  store::Draft draft(copy.parent_path());
  if (candidate.damage.empty()) {
    info.labels = store::rescan(*body, redactor, &draft).labels;
  } else {
    info.labels = store::rescan(*body, redactor).labels;
    for (std::size_t index = 0; index < body->record().frames().size(); ++index) {
      draft.append(redactor.lines(body->intact_frame(index)));
    }
  }
  std::ignore = draft.finish(info, {})->on_disk()->link_as(copy);
}

/// Sets `changes` for each stale record that today's rules would change. If that teaches a new value, all records are
/// checked, since any may hold the value.
void find_changes(std::vector<OutgoingRecord>& candidates, redact::LearnedValues& learned, store::WorkerPool& pool) {
  const auto look_at = [&](bool all) {
    pool.in_parallel(candidates.size(), [&](std::size_t index, store::Worker& worker) {
      OutgoingRecord& candidate = candidates[index];
      if (candidate.changes || !(all || candidate.is_stale)) {
        return;
      }
      try {
        pool.with_enough_memory([&] {
          const auto body = store::Record::salvage(os::File::open(candidate.path));
          candidate.changes = !store::rescan(*body, worker.redactor()).found.empty();
          candidate.damage = body->damage();
        });
      } catch (const Error& error) {
        candidate.changes = error.code() != "unreadable"; // An unreadable record cannot be exported anyway.
      }
    });
  };
  const std::size_t known = learned.size();
  look_at(false);
  learned.freeze();
  if (learned.size() > known) {
    look_at(true);
  }
}

} // namespace

fs::path make_temporary_folder() {
  std::string name = fs::temp_directory_path() / "annals-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    os::throw_errno("write-failed", name);
  }
  return name;
}

OutgoingStore::OutgoingStore(StoreChoice store, std::string target, unsigned workers)
    : store_(std::move(store)), target_(std::move(target)) {
  if (!target_.empty() && store::names_transcript_file(target_)) {
    return;
  }
  const std::optional<Target> file =
      !target_.empty() && store::names_file(target_) ? store::record_in_file(target_) : std::nullopt;
  if (store_.all_repos && !file && !target_.empty()) {
    store_ = store_with_target(store_.home, target_).choice();
  }
  const store::Store real = file ? store::Store::holding(fs::absolute(file->path)) : store::chosen_store(store_);
  // Resolved once, since a session that is stored meanwhile would be handed on unchecked.
  target_ = store::id_meant(real, target_);
  const store::Contents contents = records_named(real, file ? store::id_in_name(file->path) : target_);
  // A record's file may lie in a copy of a store, under any name.
  const std::string key =
      store::is_store_key(real.folder().filename().native()) ? real.folder().filename().native() : std::string(40, '0');
  rules_ = std::make_unique<store::StoreRules>(file ? StoreChoice{.key = key, .home = store_.home} : store_);
  store::StoreRules& rules = *rules_;
  repository_ = store::repository_name(real.folder());
  notices_ = rules.notices();
  std::vector<OutgoingRecord> candidates = candidates_in(contents, real, rules);
  store::WorkerPool pool(rules.rules(), rules.tag_key(), rules.learned().values(), workers);
  find_changes(candidates, rules.learned().values(), pool);
  const auto changed = std::ranges::count(candidates, true, &OutgoingRecord::changes);
  if (changed == 0) {
    return;
  }
  temporary_ = temporary_folder();
  const auto place_of = [&](const fs::path& record) {
    return *temporary_ / key / "records" / record.parent_path().filename() / record.filename();
  };
  os::make_private_directories(*temporary_ / key / "records");
  for (const OutgoingRecord& candidate : candidates) {
    os::make_private_directory(place_of(candidate.path).parent_path());
  }
  pool.in_parallel(candidates.size(), [&](std::size_t index, store::Worker& worker) {
    OutgoingRecord& candidate = candidates[index];
    try {
      pool.with_enough_memory([&] {
        candidate.changes ? write_copy(candidate, place_of(candidate.path), worker.redactor())
                          : fs::create_symlink(fs::absolute(candidate.path), place_of(candidate.path));
      });
    } catch (const Error& error) {
      if (error.code() == "write-failed" || !target_.empty()) {
        throw;
      }
      candidate.damage.insert(text::about(candidate.path, error.what()));
    }
  });
  for (const OutgoingRecord& candidate : candidates) {
    if (candidate.changes) {
      damage_.insert(damage_.end(), candidate.damage.begin(), candidate.damage.end());
    }
  }
  store_ = {.key = key, .home = *temporary_};
  target_ = file ? place_of(file->path).native() : target_;
  notices_.push_back(fmt::format("{} masked on the way out; `annals migrate` masks {} in the store",
                                 changed == 1 ? "1 stale record is" : fmt::format("{} stale records are", changed),
                                 changed == 1 ? "it" : "them"));
}

} // namespace annals::exporting
