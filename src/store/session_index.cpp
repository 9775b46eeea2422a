#include "store/session_index.hpp"

#include "hash/id_table.hpp"
#include "os/log.hpp"
#include "os/stamps.hpp"
#include "os/workers.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

#include <algorithm>
#include <numeric>

namespace annals::store {
namespace {

/// Raise this when the same records would give another index.
constexpr std::string_view session_index_version = "1 ";

/// A file that is overwritten in place leaves its folder's stamp alone. So the files of the latest sessions are looked
/// at too, up to about this many.
constexpr std::uint64_t always_checked_records = 512;

/// Reading this many records each time, and one in `saved_per_unsaved` of the rest, costs less than saving often.
constexpr std::uint64_t max_unsaved_records = 16;
constexpr std::uint64_t saved_per_unsaved = 1024;

/// For each of `folders`, whether it still has its stamp. Runs `meanwhile` too.
std::vector<char> have_their_stamps(const Store& store, const std::vector<IndexedFolder>& folders, unsigned workers,
                                    const std::function<void()>& meanwhile) {
  constexpr std::size_t per_job = 512;
  std::vector<char> same(folders.size());
  const std::size_t jobs = (folders.size() + per_job - 1) / per_job;
  os::run_in_parallel(1 + jobs, jobs > 1 ? os::worker_count(workers) : 1, [&](std::size_t job, unsigned) {
    if (job == 0) {
      meanwhile();
      return;
    }
    const std::size_t first = (job - 1) * per_job;
    const auto own = std::span(folders).subspan(first, std::min(per_job, folders.size() - first));
    std::vector<std::string_view> keys(own.size());
    std::ranges::transform(own, keys.begin(), &IndexedFolder::key);
    const std::vector<os::FileStamp> stamps = os::stamps_in(store.records_folder(), keys);
    for (std::size_t index = 0; index < own.size(); ++index) {
      same[first + index] = static_cast<char>(digest_of(stamps[index]) == own[index].stamp);
    }
  });
  return same;
}

/// The first `count` of `folders` in the order of a listing.
std::vector<const IndexedFolder*> latest_of(std::vector<const IndexedFolder*> folders, std::size_t count) {
  const auto end = folders.begin() + static_cast<std::ptrdiff_t>(std::min(count, folders.size()));
  std::ranges::partial_sort(folders, end, [](const auto* one, const auto* other) { return one->precedes(*other); });
  folders.erase(end, folders.end());
  return folders;
}

/// The indexes of those among the latest `folders` whose files have changed.
std::vector<std::size_t> with_changed_files(const Store& store, const std::vector<IndexedFolder>& folders) {
  std::vector<const IndexedFolder*> all(folders.size());
  std::iota(all.begin(), all.end(), folders.data());
  std::vector<std::size_t> changed;
  std::uint64_t records = 0;
  for (const IndexedFolder* folder : latest_of(std::move(all), always_checked_records)) {
    if (records < always_checked_records && digest_of_folder(store, std::string(folder->key)) != folder->digest) {
      changed.push_back(static_cast<std::size_t>(folder - folders.data()));
    }
    records += folder->records;
  }
  return changed;
}

/// What a listing of the store's folders says about the saved ones.
struct FolderListing {
  std::vector<char> is_there; ///< For each saved folder.
  std::vector<std::string> other_keys;
};

FolderListing list_against(const Store& store, const std::vector<IndexedFolder>& folders) {
  hash::IdTable saved(folders.size());
  for (const IndexedFolder& folder : folders) {
    saved.add(hash::id_hash(folder.key));
  }
  FolderListing listing{std::vector<char>(folders.size())};
  os::visit_names_in(store.records_folder(), [&](std::string_view name) {
    if (const std::optional<std::size_t> index = saved.find(hash::id_hash(name));
        index && folders[*index].key == name) {
      listing.is_there[*index] = 1;
    } else if (is_session_key(name)) {
      listing.other_keys.emplace_back(name);
    }
  });
  return listing;
}

} // namespace

SessionIndex::SessionIndex(Store store, unsigned workers, IndexedWords words)
    : store_(std::move(store)), workers_(workers), words_(std::move(words)) {
  words_.version.insert(0, session_index_version);
  saved_ = IndexFile::open(store_.catalog().session_index(words_.name), words_.version);
  const std::optional<std::vector<std::string>> changed = check_saved();
  // A writer leaves a row for each record. Where one is missing, some other program has been at work.
  if (!changed || !read_fresh(*changed)) {
    store_.unless_busy([&] { store_.mend_catalog(); });
    if (!saved_.folders().empty()) {
      start_over();
      return;
    }
  }
  save_if_behind();
}

std::optional<std::vector<std::string>> SessionIndex::check_saved() {
  const std::vector<IndexedFolder>& folders = saved_.folders();
  FolderListing listing;
  std::vector<std::size_t> suspects;
  holds_ = have_their_stamps(store_, folders, workers_, [&] {
    listing = list_against(store_, folders);
    suspects = with_changed_files(store_, folders);
  });
  std::vector<std::string> changed = std::move(listing.other_keys);
  for (std::size_t index = 0; index < folders.size(); ++index) {
    if (listing.is_there[index] == 0) {
      holds_[index] = 0;
      has_lost_folder_ = true;
    } else if (holds_[index] == 0) {
      changed.emplace_back(folders[index].key);
    }
  }
  std::ranges::sort(changed);
  const bool is_overwritten = std::ranges::any_of(suspects, [this](std::size_t index) { return holds_[index] != 0; });
  return is_overwritten ? std::nullopt : std::optional(std::move(changed));
}

bool SessionIndex::read_fresh(const std::vector<std::string>& keys) {
  os::log_step("folders that the saved index lacks", keys.size());
  const auto now = std::chrono::system_clock::now();
  const std::vector<os::FileStamp> stamps = os::stamps_in(store_.records_folder(), keys);
  bool has_all_rows = true;
  visit_folders(store_, keys, workers_, [&](SessionFolders& batch) {
    const auto words = words_.words_of ? words_.words_of(batch) : std::vector<std::set<std::string>>(batch.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
      const os::FileStamp& stamp = stamps[fresh_.size()];
      const bool may_be_saved = batch[index].contents.damage.empty() && os::is_settled(stamp, now);
      add_fresh(batch[index], words[index], may_be_saved ? digest_of(stamp) : 0);
      has_all_rows = has_all_rows && batch[index].without_row.empty();
    }
  });
  std::ranges::sort(fresh_terms_, {}, &Term::text);
  return has_all_rows;
}

void SessionIndex::add_fresh(const SessionFolder& folder, const std::set<std::string>& words, std::uint64_t stamp) {
  IndexedFolder indexed{*fresh_keys_.insert(folder.key).first, stamp, folder.digest, folder.contents.records.size()};
  std::set<std::string> terms;
  for (const StoredRecord& record : folder.contents.records) {
    const RecordInfo& info = record.info;
    for (const std::string* id : {&info.id, &info.session_id, &info.agent_id}) {
      if (!id->empty()) {
        terms.insert(id_mark + text::lowered(*id));
      }
    }
    if (info.is_transcript()) {
      ++indexed.transcripts;
      std::tie(indexed.ended_at, indexed.sequence) =
          std::max(std::tuple(indexed.ended_at, indexed.sequence), {info.ended_at, info.sequence});
    }
  }
  for (const std::string& word : words) {
    terms.insert(word_mark + word);
  }
  for (const std::string& term : terms) {
    fresh_terms_.push_back({term, fresh_.size()});
  }
  fresh_.push_back(indexed);
  if (!folder.contents.damage.empty()) {
    damaged_.insert(folder.key);
  }
}

void SessionIndex::start_over() {
  saved_ = {};
  holds_.clear();
  fresh_.clear();
  fresh_terms_.clear();
  damaged_.clear();
  has_lost_folder_ = true; // So that the file is replaced.
  read_fresh(session_keys_in(store_.records_folder()));
  save_if_behind();
}

void SessionIndex::save_if_behind() {
  std::uint64_t unsaved = 0;
  for (const IndexedFolder& folder : fresh_) {
    unsaved += folder.stamp != 0 ? folder.records : 0;
  }
  if (has_lost_folder_ || unsaved > max_unsaved_records + (transcript_count() / saved_per_unsaved)) {
    store_.unless_busy([&] { save(); });
  }
}

void SessionIndex::save() {
  std::vector<IndexedFolder> all = saved_.folders();
  std::vector<Term> terms;
  try {
    saved_.visit("", [&](const Term& term) {
      terms.push_back(term);
      return true;
    });
  } catch (const Error&) {
    os::remove_file(store_.catalog().session_index(words_.name));
    throw;
  }
  const auto saved_terms = static_cast<std::ptrdiff_t>(terms.size());
  for (const Term& term : fresh_terms_) {
    terms.push_back({term.text, all.size() + term.folder});
  }
  std::ranges::inplace_merge(terms, terms.begin() + saved_terms, {}, &Term::text);
  all.insert(all.end(), fresh_.begin(), fresh_.end());

  // A writer may have masked or forgotten something since the folders were read. Now that the lock is held, none can.
  const std::vector<char> same = have_their_stamps(store_, all, workers_, [] {});
  std::map<std::string_view, std::size_t> by_key;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (same[index] != 0) {
      by_key[all[index].key] = index;
    }
  }
  std::vector<IndexedFolder> folders;
  std::vector<std::uint64_t> places(all.size(), all.size());
  for (const auto& [key, index] : by_key) {
    places[index] = folders.size();
    folders.push_back(all[index]);
  }
  for (Term& term : terms) {
    term.folder = places[term.folder];
  }
  std::erase_if(terms, [&](const Term& term) { return term.folder == all.size(); });
  IndexFile::write(store_.catalog().session_index(words_.name), words_.version, folders, terms);
}

void SessionIndex::visit_terms(char mark, std::string_view prefix, const Visitor& visit) {
  const std::string marked = mark + std::string(prefix);
  const auto visit_in = [&](const std::vector<IndexedFolder>& folders, const Term& term) {
    return visit(std::string_view(term.text).substr(1), std::string(folders[term.folder].key));
  };
  try {
    if (!saved_.visit(marked,
                      [&](const Term& term) { return holds_[term.folder] == 0 || visit_in(saved_.folders(), term); })) {
      return;
    }
  } catch (const Error& error) {
    os::log_failure("reading a session index", error);
    start_over();
  }
  visit_with_prefix(fresh_terms_, marked, [&](const Term& term) { return visit_in(fresh_, term); });
}

SessionIndex::Keys SessionIndex::with_id(std::string_view id) {
  Keys keys;
  visit_ids(text::lowered(id), [&](std::string_view found, const std::string& key) {
    if (found.size() == id.size()) {
      keys.insert(key);
    }
    return true;
  });
  return keys;
}

std::vector<const IndexedFolder*> SessionIndex::latest(std::size_t count) const {
  std::vector<const IndexedFolder*> all;
  for (std::size_t index = 0; index < holds_.size(); ++index) {
    if (holds_[index] != 0) {
      all.push_back(&saved_.folders()[index]);
    }
  }
  for (const IndexedFolder& folder : fresh_) {
    all.push_back(&folder);
  }
  return latest_of(std::move(all), count);
}

std::uint64_t SessionIndex::transcript_count() const {
  std::uint64_t count = 0;
  for (std::size_t index = 0; index < holds_.size(); ++index) {
    count += holds_[index] != 0 ? saved_.folders()[index].transcripts : 0;
  }
  for (const IndexedFolder& folder : fresh_) {
    count += folder.transcripts;
  }
  return count;
}

Contents Store::with_prefix(std::string_view prefix) const {
  SessionIndex index(*this);
  SessionIndex::Keys keys;
  index.visit_ids(text::lowered(prefix), [&](std::string_view, const std::string& key) {
    keys.insert(key);
    return true;
  });
  keys.insert(index.damaged().begin(), index.damaged().end());
  return contents_of(index.read(keys));
}

} // namespace annals::store
