#include "store/sessions/whole_sessions.hpp"

#include "store/sessions/resolver.hpp"

#include <algorithm>

namespace annals::store {
namespace {

/// The folders that hold the parents and the children of the folder's nested sub-agents.
SessionIndex::Keys relatives_of(const SessionFolder& folder, SessionIndex& index) {
  std::set<std::string_view> ids;
  for (const StoredRecord& record : folder.contents.records) {
    if (is_nested(record)) {
      ids.insert({record.info.session_id, record.info.agent_id});
    }
  }
  SessionIndex::Keys keys;
  for (const std::string_view id : ids) {
    keys.merge(index.with_id(id));
  }
  return keys;
}

/// A folder with nested sub-agents, whose session is known only when all folders have been seen.
struct NestedFolder {
  std::string key;
  std::string filed_under;
  std::size_t records = 0;
};

void visit_nested(const Store& store, const std::vector<NestedFolder>& folders, const Ancestry& ancestry,
                  const std::function<void(Contents)>& visit) {
  std::map<std::string_view, std::vector<const NestedFolder*>> sessions;
  for (const NestedFolder& folder : folders) {
    sessions[ancestry.session_of(folder.filed_under)].push_back(&folder);
  }
  for (auto session = sessions.begin(); session != sessions.end();) {
    std::vector<std::string> keys;
    for (std::size_t records = 0; session != sessions.end() && records < records_per_batch; ++session) {
      for (const NestedFolder* folder : session->second) {
        keys.push_back(folder->key);
        records += folder->records;
      }
    }
    std::ranges::sort(keys);
    visit(contents_of(read_folders(store, keys)));
  }
}

} // namespace

SessionFolders whole_sessions(SessionIndex& index, SessionIndex::Keys keys) {
  SessionFolders folders;
  for (SessionIndex::Keys fresh = keys; !fresh.empty();) {
    for (SessionFolder& folder : index.read(std::exchange(fresh, {}))) {
      for (const std::string& key : relatives_of(folder, index)) {
        if (keys.insert(key).second) {
          fresh.insert(key);
        }
      }
      folders.push_back(std::move(folder));
    }
  }
  std::ranges::sort(folders, {}, &SessionFolder::key);
  return folders;
}

void visit_whole_sessions(const Store& store, const std::function<void(Contents)>& visit) {
  Ancestry ancestry;
  std::vector<NestedFolder> nested;
  std::size_t records_seen = 0;
  bool has_all_rows = true;
  visit_folders(store, session_keys_in(store.records_folder()), 0, [&](SessionFolders& batch) {
    for (SessionFolder& folder : batch) {
      const std::vector<StoredRecord>& records = folder.contents.records;
      records_seen += records.size();
      has_all_rows = has_all_rows && folder.without_row.empty();
      if (const auto first = std::ranges::find_if(records, is_nested); first != records.end()) {
        for (const StoredRecord& record : records) {
          ancestry.add(record.info.harness, record.info.session_id, record.info.agent_id);
        }
        nested.push_back({folder.key, first->info.session_id, records.size()});
        folder.contents = {};
      }
    }
    visit(contents_of(std::move(batch)));
  });
  visit_nested(store, nested, ancestry, visit);
  std::size_t rows = 0;
  store.catalog().visit_names([&](std::string_view) { ++rows; });
  if (!has_all_rows || rows != records_seen) {
    store.unless_busy([&] { store.mend_catalog(); });
  }
}

std::optional<Contents> latest_sessions(SessionIndex& index, std::uint64_t count, std::optional<std::int64_t> since,
                                        const std::function<bool(const Contents&, const IsAhead&)>& suffice) {
  constexpr std::uint64_t max_records = 12'000;
  for (std::uint64_t wanted = std::clamp<std::uint64_t>(count, 1, max_records);; wanted *= 4) {
    SessionIndex::Keys keys = index.damaged();
    std::optional<IndexedFolder> next; // The first that is left unread.
    std::uint64_t taken = 0;
    std::uint64_t records = 0;
    for (const IndexedFolder* folder : index.latest(wanted + 1)) {
      if (folder->ended_at < since) {
        break;
      }
      if (++taken > wanted) {
        next = *folder;
      } else {
        keys.emplace(folder->key);
        records += folder->records;
      }
    }
    if (records > max_records) {
      return std::nullopt;
    }
    Contents contents = contents_of(whole_sessions(index, std::move(keys)));
    const auto is_ahead = [&](const StoredRecord& record) {
      const std::string key = record.path.parent_path().filename();
      const IndexedFolder own{.key = key, .ended_at = record.info.ended_at, .sequence = record.info.sequence};
      return !next || own.precedes(*next);
    };
    if (!next || suffice(contents, is_ahead)) {
      return contents;
    }
  }
}

} // namespace annals::store
