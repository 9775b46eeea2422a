#include "store/sessions/target.hpp"

#include "store/sessions/resolver.hpp"
#include "store/sessions/whole_sessions.hpp"
#include "store/write/subject.hpp"
#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace annals::store {
namespace {

constexpr std::size_t max_matches_named = 20;

/// Whether `name` begins `id`. An id may have a counter, as "20260805_10-3fa9" has, and "20260805_1" is another's.
bool abbreviates(std::string_view name, std::string_view id) {
  if (!text::starts_caseless(id, name)) {
    return false;
  }
  const std::size_t end = counter_end(id);
  return name.size() >= end || name.size() <= id.find('_') + 1;
}

/// The `ids` that equal `name` or, if none does, those that begin with `name` in any letter case.
template <typename Meaning>
std::vector<std::pair<std::string, Meaning>> best_matches(std::vector<std::pair<std::string, Meaning>> ids,
                                                          std::string_view name) {
  const bool exact = std::ranges::any_of(ids, [&](const auto& id) { return id.first == name; });
  std::erase_if(
      ids, [&](const auto& id) { return name.empty() || (exact ? id.first != name : !abbreviates(name, id.first)); });
  return ids;
}

using Records = std::vector<const StoredRecord*>;

/// Each id, with the records that it may refer to. The id of a session without a main thread has no records.
std::vector<std::pair<std::string, Records>> ids_of(const std::vector<StoredRecord>& records) {
  std::vector<std::pair<std::string, Records>> ids;
  std::map<std::pair<std::string, std::string>, Records> threads;
  for (const StoredRecord& record : records) {
    ids.emplace_back(record.info.id, Records{&record});
    if (record.info.is_transcript()) {
      threads.try_emplace({record.info.session_id, ""});
      threads[{record.info.session_id, record.info.agent_id}].push_back(&record);
    }
  }
  for (auto& [thread, copies] : threads) {
    ids.emplace_back(thread.second.empty() ? thread.first : thread.second, std::move(copies));
  }
  return ids;
}

std::string described(const std::string& id, const Records& records) {
  if (records.empty() || id == records.front()->info.session_id) {
    return "session " + id;
  }
  const RecordInfo& info = records.front()->info;
  return id == info.id ? "record " + id : fmt::format("sub-agent {} (record {})", id, info.id);
}

/// A record whose metadata is lost still has its id in its name.
fs::path damaged_record_named(const Contents& contents, std::string_view name) {
  std::map<std::string, fs::path> paths;
  std::set<std::string> ids;
  for (const auto& [path, message] : contents.damage) {
    paths.emplace(*ids.insert(id_in_name(path)).first, path);
  }
  const std::string id = only_match(ids, name);
  if (id.empty()) {
    throw Error("damaged-record",
                fmt::format("no readable record has the id {}, and {}", name, contents.damage.begin()->second));
  }
  return paths.at(id);
}

/// The path of the main thread's first record, if that record is damaged. Otherwise empty.
fs::path damaged_main_thread(const Contents& contents, std::string_view session_id) {
  for (const auto& [path, message] : contents.damage) {
    for (const harness::Harness* harness : harness::harnesses()) {
      const RecordInfo main{
          .kind = "transcript", .harness = std::string(harness->name), .session_id = std::string(session_id)};
      if (id_in_name(path) == record_id(main, 0)) {
        return path;
      }
    }
  }
  return {};
}

struct LastSession {
  std::string id; ///< Empty if there is none.
  /// The end, the sequence number and the path of its first transcript in a listing.
  std::pair<model::Time, std::uint64_t> progress;
  fs::path path;

  [[nodiscard]] bool precedes(const LastSession& other) const {
    return !id.empty() && (other.id.empty() || std::tie(other.progress, path) < std::tie(progress, other.path));
  }
};

/// Of the whole sessions in `contents` that have a main thread, the first in a listing.
LastSession last_among(const Contents& contents, const IsAhead& counts = [](const StoredRecord&) { return true; }) {
  const Ancestry ancestry(contents);
  std::set<std::string_view> with_main_thread;
  for (const StoredRecord& record : contents.records) {
    if (record.info.is_transcript() && record.info.agent_id.empty()) {
      with_main_thread.insert(record.info.session_id);
    }
  }
  LastSession last;
  for (const StoredRecord& record : contents.records) {
    const RecordInfo& info = record.info;
    const std::string& id = ancestry.session_of(info);
    if (info.is_transcript() && with_main_thread.contains(id) && counts(record)) {
      last = std::min(last, {id, {info.ended_at, info.sequence}, record.path}, std::mem_fn(&LastSession::precedes));
    }
  }
  return last;
}

LastSession last_session(const Store& store) {
  const auto has_one = [](const Contents& some, const IsAhead& is_ahead) {
    return !last_among(some, is_ahead).id.empty();
  };
  SessionIndex index(store);
  if (const std::optional<Contents> latest = latest_sessions(index, 1, std::nullopt, has_one)) {
    return last_among(*latest);
  }
  LastSession last;
  visit_whole_sessions(store, [&](const Contents& some) {
    last = std::min(last, last_among(some), std::mem_fn(&LastSession::precedes));
  });
  return last;
}

} // namespace

std::size_t counter_end(std::string_view id) {
  const std::string_view opening = text::before(id, "-");
  return opening.size() < id.size() && text::whole_number(text::after(opening, "_")) ? opening.size() : 0;
}

void refuse_ambiguous(std::string_view name, const std::set<std::string>& matches) {
  const std::size_t named = std::min(matches.size(), max_matches_named);
  const auto end = std::next(matches.begin(), static_cast<std::ptrdiff_t>(named));
  throw Error("ambiguous-target",
              fmt::format("{} matches {}{}; name one of them", name, fmt::join(matches.begin(), end, ", "),
                          named < matches.size() ? fmt::format(" and {} more", matches.size() - named) : ""));
}

std::string id_meant(const Store& store, std::string_view name) {
  if (name != last_target) {
    return std::string(name);
  }
  std::string id = last_session(store).id;
  if (id.empty()) {
    throw Error("no-such-target", "the store has no session, so none is the last");
  }
  return id;
}

Store store_for_target(const StoreChoice& choice, const std::string& name) {
  return choice.all_repos ? Store(store_with_target(choice.home, name).folder) : chosen_store(choice);
}

std::optional<Target> record_in_file(const std::string& name) {
  std::error_code ignored;
  // The unresolved path is tried first, since a folder of the store may itself be a link.
  for (const fs::path& path : {fs::path(name), fs::canonical(name, ignored)}) {
    if (is_record_path(path)) {
      return Target{path};
    }
  }
  return std::nullopt;
}

bool names_transcript_file(const std::string& name) {
  return names_file(name) && !record_in_file(name);
}

bool names_file(const std::string& name) {
  if (name == last_target) {
    return false;
  }
  if (std::error_code ignored;
      (fs::exists(name, ignored) && !fs::is_directory(name, ignored)) || harness::lies_in_database(name)) {
    return true;
  }
  if (text::contains(name, "/") || name.ends_with(".jsonl") || name.ends_with(".zst")) {
    throw Error("no-such-target", name + ": no such file");
  }
  return false;
}

std::string only_meaning(std::vector<std::pair<std::string, std::string>> ids, std::string_view name) {
  std::set<std::string> meanings;
  for (const auto& match : best_matches(std::move(ids), name)) {
    meanings.insert(match.second);
  }
  if (meanings.size() > 1) {
    refuse_ambiguous(name, meanings);
  }
  return meanings.empty() ? "" : *meanings.begin();
}

std::string only_match(const std::set<std::string>& candidates, std::string_view name) {
  std::vector<std::pair<std::string, std::string>> ids;
  ids.reserve(candidates.size());
  for (const std::string& candidate : candidates) {
    ids.emplace_back(candidate, candidate);
  }
  return only_meaning(std::move(ids), name);
}

Target record_named(const Store& store, std::string_view typed) {
  const std::string name = id_meant(store, typed);
  // A whole session id needs one folder only.
  Contents contents = store.session(name);
  if (std::ranges::none_of(contents.records, [](const auto& record) {
        return record.info.is_transcript() && record.info.agent_id.empty();
      })) {
    if (const fs::path damaged = damaged_main_thread(contents, name); !damaged.empty()) {
      return {damaged};
    }
    contents = store.with_prefix(name);
  }
  auto matches = best_matches(ids_of(contents.records), name);
  // A Codex sub-agent's id is also a session's, if its child was stored before it.
  if (matches.size() > 1 &&
      std::ranges::all_of(matches, [&](const auto& match) { return match.first == matches.front().first; })) {
    std::erase_if(matches, [](const auto& match) { return match.second.empty(); });
  }
  if (matches.empty() && !contents.damage.empty()) {
    return {damaged_record_named(contents, name)};
  }
  if (matches.empty()) {
    throw Error(
        "no-such-target",
        fmt::format(
            "{} is no file, and no record, session or agent id in the store; `annals history list` shows those, "
            "and --store NAME reads another repository's",
            name));
  }
  const Records& records = matches.front().second;
  if (std::ranges::any_of(matches, [&](const auto& match) {
        return match.second != records || (records.empty() && matches.size() > 1);
      })) {
    std::set<std::string> descriptions;
    for (const auto& [id, meant] : matches) {
      descriptions.insert(described(id, meant));
    }
    refuse_ambiguous(name, descriptions);
  }
  if (records.empty()) {
    throw Error(
        "no-such-target",
        fmt::format("the store has only sub-agents of session {0}; `annals history list --session {0}` shows them",
                    matches.front().first));
  }
  Target target{records.front()->path};
  if (records.size() > 1) {
    Contents copies;
    std::ranges::transform(records, std::back_inserter(copies.records),
                           [](const StoredRecord* record) { return *record; });
    TranscriptSet set = set_of(store, copies, records.front()->info.session_id);
    target = threads_of(set).front().target;
  }
  std::ranges::copy(contents.damage_messages(), std::back_inserter(target.notices));
  return target;
}

} // namespace annals::store

annals::StoreSummary annals::store_with_target(const std::filesystem::path& home, const std::string& name) {
  std::map<std::string, StoreSummary> stores;
  std::vector<std::pair<std::string, std::string>> ids;
  std::string unread;
  store::LastSession last;
  const Notify on_damage = [&](const std::string& message) { unread += "; " + message; };
  store::for_each_store({.home = home, .all_repos = true}, on_damage, [&](const StoreSummary& each) {
    const store::Store store(each.folder);
    const std::string place = "an id in the store " + each.name;
    stores.emplace(place, each);
    if (name != store::last_target) {
      const store::Contents contents = store.with_prefix(name);
      for (const auto& [id, records] : store::ids_of(contents.records)) {
        ids.emplace_back(id, place);
      }
    } else if (store::LastSession own = store::last_session(store); own.precedes(last)) {
      own.path.clear(); // Of sessions that end together, the first store's comes first.
      last = std::move(own);
      ids = {{name, place}};
    }
  });
  const std::string place = store::only_meaning(std::move(ids), name);
  if (place.empty()) {
    throw Error("no-such-target",
                fmt::format("{} is no file, and no record, session or agent id in any store{}", name, unread));
  }
  return stores.at(place);
}
