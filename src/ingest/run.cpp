#include "ingest/run.hpp"

#include "io/text.hpp"

namespace annals::recovery {

Run::Run(const IngestOptions& chosen, const store::Home& stores, const corpus::Destination& into)
    : options(chosen), home(stores), destination(into),
      writer(into.store(), chosen.dry_run ? store::Writer::Mode::discard : store::Writer::Mode::publish,
             chosen.on_wait),
      cache(stores.source_cache(), into.tag_key()), votes(into), other_stores(stores.store_keys()),
      crew(into.rules(), into.tag_key(), chosen.workers), inventory(into.store()) {
  std::erase(other_stores, destination.key());
}

void Run::note_adoption(const std::string& name) {
  const std::scoped_lock guard(mutex_);
  adopted_names_.insert(name);
}

void Run::note_outcome(const std::string& session_id, const corpus::Outcome& outcome) {
  if (outcome.status != "unchanged") {
    inventory.note_change(session_id);
  }
  if (outcome.healed) {
    const std::scoped_lock guard(mutex_);
    healed_.insert(outcome.record_path);
  }
}

std::vector<std::string> Run::notices(const std::map<std::string, std::string>& unwritten) const {
  std::map<fs::path, std::string> damage = inventory.damage();
  for (const fs::path& path : healed_) {
    const bool written = !options.dry_run && !unwritten.contains(store::id_in_name(path));
    damage[path] = path.string() + (written ? " was damaged, and has been made again from its source"
                                            : " is damaged, and can be made again from its source");
  }
  std::vector<std::string> texts = store::Contents{.damage = damage}.damage_messages();
  for (const std::string& name : options.adopt) {
    if (!adopted_names_.contains(name)) {
      texts.push_back("no orphan has the project or directory " + name);
    }
  }
  return texts;
}

void Run::count_bytes(std::uint64_t bytes, std::uint64_t& left) {
  bytes = std::min(bytes, left);
  left -= bytes;
  if (options.on_progress && bytes > 0) {
    const std::scoped_lock guard(mutex_);
    bytes_done_ += bytes;
    options.on_progress(bytes_done_, bytes_expected_);
  }
}

std::string failure_reason(const Error& error) {
  if (error.code() == "damaged-record") {
    return "write-failed";
  }
  if (!io::is_listed(error.code(), "unreadable residual-secret line-too-long write-failed out-of-memory")) {
    throw Error(error);
  }
  return error.code();
}

} // namespace annals::recovery
