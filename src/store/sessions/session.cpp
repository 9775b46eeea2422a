// Which records are one session.
#include "store/sessions/resolver.hpp"

#include "store/sessions/target.hpp"
#include "store/sessions/whole_sessions.hpp"
#include "store/write/subject.hpp"

#include <deque>

namespace annals::store {
namespace {

bool runs_apart(std::string_view harness, const std::string& agent_id) {
  const harness::Harness* author = agent_id.empty() ? nullptr : harness::harness_named(harness);
  return author != nullptr && author->sub_agents.run_apart();
}

/// The sub-agents of `session_id` that are among the damaged records of `contents`, and that others are filed under.
/// A damaged record tells nothing but its id, so that is tried for each candidate.
std::set<std::string> damaged_parents(const Store& store, const std::string& session_id, const Contents& contents) {
  std::set<std::string> parents;
  for (const StoredRecord& record : contents.damage.empty() ? std::vector<StoredRecord>() : store.all().records) {
    RecordInfo parent{.kind = "transcript",
                      .harness = record.info.harness,
                      .session_id = session_id,
                      .agent_id = record.info.session_id};
    parent.id = record_id(parent, 0);
    if (is_nested(record) && contents.damage.contains(store.path_of(parent))) {
      parents.insert(parent.agent_id);
    }
  }
  return parents;
}

/// Adds the sub-agents that are filed under one of the session's own, at any depth.
void add_nested_threads(const Store& store, StoredSession& session) {
  std::deque<std::string> agents;
  const auto queue_agents = [&](const std::string& filed_under, const Contents& contents) {
    std::ranges::copy(damaged_parents(store, filed_under, contents), std::back_inserter(agents));
    for (const StoredRecord& record : contents.records | std::views::filter(is_nested)) {
      agents.push_back(record.info.agent_id);
    }
  };
  queue_agents(session.id, session.contents);
  std::set<std::string> seen{session.id};
  for (; !agents.empty(); agents.pop_front()) {
    if (const std::string& agent = agents.front(); seen.insert(agent).second) {
      if (Contents below = store.session(agent); std::ranges::all_of(below.records, is_nested)) {
        session.keys.push_back(session_key(agent));
        queue_agents(agent, below);
        session.contents.add(std::move(below));
      }
    }
  }
}

} // namespace

bool is_nested(const StoredRecord& record) {
  return runs_apart(record.info.harness, record.info.agent_id);
}

Ancestry::Ancestry(const Contents& contents) {
  for (const StoredRecord& record : contents.records) {
    add(record.info.harness, record.info.session_id, record.info.agent_id);
  }
}

void Ancestry::add(std::string_view harness, const std::string& session_id, const std::string& agent_id) {
  if (runs_apart(harness, agent_id)) {
    above_.emplace(agent_id, session_id);
  }
}

const std::string& Ancestry::session_of(const std::string& filed_under) const {
  const std::string* session = &filed_under;
  for (std::size_t steps = 0; steps < above_.size() && above_.contains(*session); ++steps) { // Ids may form a circle.
    session = &above_.at(*session);
  }
  return *session;
}

StoredSession session_with_id(const Store& store, const std::string& id) {
  StoredSession session{.id = id, .contents = store.session(id)};
  if (std::ranges::all_of(session.contents.records, is_nested)) {
    SessionIndex index(store);
    session.id = Ancestry(contents_of(whole_sessions(index, index.with_id(id)))).session_of(id);
    session.contents = store.session(session.id);
  }
  session.keys = {session_key(session.id)};
  add_nested_threads(store, session);
  return session;
}

StoredSession session_named(const Store& store, std::string_view typed) {
  const std::string name = id_meant(store, typed);
  if (std::error_code ignored;
      store.has_forgotten(name) || fs::exists(store.records_folder() / session_key(name), ignored)) {
    return session_with_id(store, name);
  }
  const Contents contents = store.with_prefix(name);
  std::vector<std::pair<std::string, std::string>> ids;
  for (const StoredRecord& record : contents.records) {
    for (const std::string& id : {record.info.id, record.info.session_id, record.info.agent_id}) {
      ids.emplace_back(id, record.info.session_id);
    }
  }
  if (const std::string session = only_meaning(std::move(ids), name); !session.empty()) {
    return session_with_id(store, session);
  }
  // No readable record matches, so only a damaged one can.
  const std::string key = record_named(store, name).path.parent_path().filename();
  Contents beside = store.with_key(key);
  return beside.records.empty() ? StoredSession{.keys = {key}, .contents = std::move(beside)}
                                : session_with_id(store, beside.records.front().info.session_id);
}

std::pair<Store, StoredSession> stored_session(const TranscriptChoice& choice) {
  const std::optional<Target> by_path = record_in_file(choice.session);
  const Store store = by_path ? Store::holding(by_path->path) : store_for_target(choice.store, choice.session);
  StoredSession session = session_named(store, by_path ? id_in_name(by_path->path) : choice.session);
  if (session.contents.records.empty() && session.contents.damage.empty()) {
    throw Error("no-such-target", "session " + session.id + " has been forgotten");
  }
  return {store, std::move(session)};
}

} // namespace annals::store
