#include "ingest/ambiguities.hpp"

#include "io/json_file.hpp"
#include "io/json_writer.hpp"
#include "store/store.hpp"

#include <annals/error.hpp>

namespace annals::recovery {
namespace {

constexpr std::size_t max_ambiguity_bytes = std::size_t{16} << 20;

std::string ambiguity_name(const std::string& session_id, const std::string& agent_id) {
  return store::session_key(agent_id.empty() ? session_id : session_id + "/" + agent_id);
}

} // namespace

Ambiguities::Ambiguities(const store::Home& home)
    : folder_(home.local() / "ambiguous"), saved_names_(io::names_in(folder_)) {}

NamedOwners Ambiguities::read(const std::string& name) const {
  NamedOwners owners;
  try {
    io::JsonParser parser;
    io::read_json_file(folder_ / name, max_ambiguity_bytes, parser).read(owners);
  } catch (const Error&) { // That it was ambiguous is still known.
    owners["unknown"] = "a repository that is no longer known";
  }
  return owners;
}

NamedOwners Ambiguities::find(const std::string& session_id, const std::string& agent_id) const {
  const std::string name = saved_names_.empty() ? "" : ambiguity_name(session_id, agent_id);
  return std::ranges::binary_search(saved_names_, name) ? read(name) : NamedOwners();
}

void Ambiguities::add(const std::string& session_id, const std::string& agent_id, const NamedOwners& owners) {
  const std::scoped_lock guard(mutex_);
  added_[ambiguity_name(session_id, agent_id)] = owners;
}

void Ambiguities::save() const {
  if (added_.empty()) {
    return;
  }
  io::make_private_directories(folder_);
  const io::File lock = io::File::open_directory(folder_); // Runs into other stores write here too.
  lock.lock({});
  for (const auto& [name, owners] : added_) {
    NamedOwners all = read(name);
    const std::size_t before = all.size();
    all.insert(owners.begin(), owners.end());
    if (all.size() > before) {
      io::replace_file(folder_ / name, io::JsonWriter().value(all).text() + "\n");
    }
  }
}

} // namespace annals::recovery
