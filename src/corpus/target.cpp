#include "corpus/target.hpp"

#include "io/text.hpp"
#include "repo/repository.hpp"
#include "store/home.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::corpus {
namespace {

constexpr std::size_t max_matches_named = 20;

/// Of `ids`, those equal to `name`, or else those that begin with it in any letter case.
template <typename Meaning>
std::vector<std::pair<std::string, Meaning>> best_matches(std::vector<std::pair<std::string, Meaning>> ids,
                                                          std::string_view name) {
  const bool exact = std::ranges::any_of(ids, [&](const auto& id) { return id.first == name; });
  std::erase_if(ids, [&](const auto& id) {
    return name.empty() || (exact ? id.first != name : !io::starts_caseless(id.first, name));
  });
  return ids;
}

[[noreturn]] void refuse_ambiguous(std::string_view name, const std::set<std::string>& matches) {
  const std::size_t named = std::min(matches.size(), max_matches_named);
  const auto end = std::next(matches.begin(), static_cast<std::ptrdiff_t>(named));
  throw Error("ambiguous-target",
              fmt::format("{} matches {}{}; name one of them", name, fmt::join(matches.begin(), end, ", "),
                          named < matches.size() ? fmt::format(" and {} more", matches.size() - named) : ""));
}

/// The one of `candidates` that `name` stands for, or empty.
std::string only_match(const std::set<std::string>& candidates, std::string_view name) {
  std::vector<std::pair<std::string, bool>> ids;
  ids.reserve(candidates.size());
  for (const std::string& candidate : candidates) {
    ids.emplace_back(candidate, true);
  }
  std::set<std::string> matches;
  for (const auto& match : best_matches(std::move(ids), name)) {
    matches.insert(match.first);
  }
  if (matches.size() > 1) {
    refuse_ambiguous(name, matches);
  }
  return matches.empty() ? "" : *matches.begin();
}

using Records = std::vector<const store::StoredRecord*>;

/// Each id, with the records it may mean: the one that ends last is first. A session without a main thread has none.
std::vector<std::pair<std::string, Records>> ids_of(const std::vector<store::StoredRecord>& records) {
  std::vector<std::pair<std::string, Records>> ids;
  std::map<std::pair<std::string, std::string>, Records> threads;
  for (const store::StoredRecord& record : records) {
    ids.emplace_back(record.info.id, Records{&record});
    if (record.info.is_transcript()) {
      threads.try_emplace({record.info.session_id, ""});
      threads[{record.info.session_id, record.info.agent_id}].push_back(&record);
    }
  }
  for (auto& [thread, states] : threads) {
    std::ranges::sort(states, std::greater(),
                      [](const auto* state) { return std::pair(state->info.ended_at, state->info.sequence); });
    ids.emplace_back(thread.second.empty() ? thread.first : thread.second, std::move(states));
  }
  return ids;
}

std::string described(const std::string& id, const Records& records) {
  if (records.empty() || id == records.front()->info.session_id) {
    return "session " + id;
  }
  const store::RecordInfo& info = records.front()->info;
  return id == info.id ? "record " + id : fmt::format("sub-agent {} (record {})", id, info.id);
}

} // namespace

store::Store chosen_store(const StoreChoice& choice) {
  const store::Home home(choice.home);
  if (choice.key.empty()) {
    return store::Store(home.folder() / repo::key_of(repo::Checkout::require(choice.repo), home.cache()));
  }
  const std::vector<std::string> keys = home.store_keys();
  const std::string key = only_match({keys.begin(), keys.end()}, choice.key);
  if (key.empty()) {
    throw Error("no-such-store",
                fmt::format("{} has no store named {}; a store is named by its repository's root commit",
                            home.folder().string(), choice.key));
  }
  return store::Store(home.folder() / key);
}

std::string session_named(const std::vector<store::StoredRecord>& records, std::string_view name) {
  std::set<std::string> sessions;
  for (const store::StoredRecord& record : records) {
    sessions.insert(record.info.session_id);
  }
  return only_match(sessions, name);
}

Target record_named(const store::Store& store, std::string_view name) {
  // A whole session id needs one folder only.
  store::Contents contents = store.session(name);
  if (std::ranges::none_of(contents.records, [](const auto& record) {
        return record.info.is_transcript() && record.info.agent_id.empty();
      })) {
    contents = store.all();
  }
  auto matches = best_matches(ids_of(contents.records), name);
  // A Codex sub-agent's id is also a session's, if its child was stored before it.
  if (matches.size() > 1 &&
      std::ranges::all_of(matches, [&](const auto& match) { return match.first == matches.front().first; })) {
    std::erase_if(matches, [](const auto& match) { return match.second.empty(); });
  }
  if (matches.empty() && !contents.damage.empty()) {
    throw Error("damaged-record",
                fmt::format("no readable record has the id {}, and {}", name, contents.damage.front()));
  }
  if (matches.empty()) {
    throw Error(
        "no-such-target",
        fmt::format("{} is no file, and no record, session or agent id in the store; `annals history list` shows those",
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
  Target target{.path = records.front()->path, .notices = contents.damage};
  for (const store::StoredRecord* other : std::span(records).subspan(1)) {
    target.notices.push_back(fmt::format("{} also has the record {}; this is {}, which ends last", name, other->info.id,
                                         records.front()->info.id));
  }
  return target;
}

} // namespace annals::corpus
