#include "corpus/shelf.hpp"

#include "corpus/target.hpp"
#include "io/memory.hpp"
#include "io/text.hpp"
#include "io/time.hpp"
#include "io/tree.hpp"
#include "io/workers.hpp"
#include "transcript/evidence.hpp"
#include "transcript/tasks/refs.hpp"
#include "transcript/twins.hpp"

#include <fmt/format.h>

#include <mutex>
#include <numeric>

namespace annals::corpus {
namespace {

void sort_by_path(Shelf& shelf) {
  std::ranges::sort(shelf.threads, {},
                    [](const Thread& thread) -> const std::string& { return thread.target.path.native(); });
}

Thread thread_of(const store::StoredRecord& record, bool described) {
  const store::RecordInfo& info = record.info;
  Thread thread{.target = {record.path},
                .place = "/" + info.labels["source_path"],
                .harness = info.harness,
                .session_id = info.session_id,
                .agent_id = info.agent_id,
                .agent_type = info.labels["agent_type"],
                .lines = info.lines,
                .stamp = record.stamp};
  thread.outline = {.started_at = info.started_at,
                    .ended_at = info.ended_at,
                    .title = info.labels["title"],
                    .title_source = static_cast<transcript::Outline::TitleSource>(info.title_rank)};
  if (described) {
    thread.outline.lineage = info.labels.all();
  }
  if (!transcript::has_transcript_name(thread.place.native())) { // An import from abcd has lost its place.
    thread.place = "/" / transcript::usual_place({info.session_id, info.agent_id});
  }
  return thread;
}

/// A thread that was stored before its ancestors is filed under the highest one that it named.
void add_descendants(Shelf& shelf, const store::Store& store) {
  std::set<std::string> seen{"", shelf.session_id};
  for (std::size_t index = 0; index < shelf.threads.size(); ++index) {
    const std::string ancestor = shelf.threads[index].agent_id;
    store::Contents more = seen.insert(ancestor).second ? store.session(ancestor) : store::Contents();
    shelf.unreadable.merge(more.damage);
    for (const store::StoredRecord& record : more.records) {
      if (record.info.is_transcript() && !record.info.agent_id.empty()) {
        shelf.threads.emplace_back(thread_of(record, true)).outline.add_lineage("parent_agent_id", ancestor);
      }
    }
  }
}

Shelf stored_shelf(const ShelfChoice& choice) {
  const std::optional<Target> by_path = record_in_file(choice.session);
  const store::Store store = by_path ? store::Store::holding(by_path->path) : chosen_store(choice.store);
  const std::string name = by_path ? store::id_in_name(by_path->path) : choice.session;
  const Session session = name.empty() ? Session() : session_of(store, name);
  const store::Contents contents =
      choice.session.empty() ? store.all_and_mend(choice.workers) : store.with_key(session.key);
  if (!choice.session.empty() && contents.records.empty() && contents.damage.empty()) {
    throw Error("no-such-target", fmt::format("session {} has been forgotten", session.id));
  }
  Shelf shelf{.root = "/", .store = store, .session_id = session.id, .unreadable = contents.damage};
  shelf.threads.reserve(contents.records.size());
  for (const store::StoredRecord& record : contents.records) {
    if (record.info.is_transcript()) {
      shelf.threads.push_back(thread_of(record, !choice.session.empty()));
    }
  }
  if (!choice.session.empty()) {
    add_descendants(shelf, store);
    sort_by_path(shelf);
  }
  return shelf;
}

Thread file_at(const fs::path& path) {
  return {.target = {.path = path, .is_record = false}, .place = transcript::plain_name(path)};
}

void identify(Thread& thread, io::JsonParser& parser) {
  const Transcript file(thread.target);
  transcript::Evidence evidence;
  transcript::Identity identity;
  transcript::gather_head(file.text(), thread.target.path, parser, evidence, identity);
  // A fork may open with its ancestors' lines.
  if (const std::string stem = thread.place.stem(); transcript::is_uuid(stem) && identity.session_id != stem) {
    const transcript::Identity whole =
        transcript::identify(transcript::evidence_in(file.text(), io::to_the_end, parser), thread.target.path);
    identity = whole.refusal.empty() ? whole : identity;
  }
  thread.harness = evidence.harness;
  thread.session_id = identity.session_id;
  thread.agent_id = identity.agent_id;
  thread.directory = evidence.first_directory;
}

void describe(Thread& thread, io::JsonParser& parser, std::vector<std::string>& notices) {
  const transcript::Harness& harness = thread.author();
  const transcript::Identity identity{thread.session_id, thread.agent_id};
  const transcript::Location location = harness.locate(thread.target.path, identity);
  thread.outline.lineage = location.lineage;
  if (!location.sidecar.empty() && !transcript::read_sidecar(harness, location.sidecar, parser, thread.outline)) {
    notices.push_back(location.sidecar.string() + " is no JSON object in UTF-8, so its sub-agent may lack its name");
  }
  const Transcript file(thread.target);
  constexpr std::size_t block_bytes = std::size_t{8} << 10;
  Entries entries(file.text(), 0, io::to_the_end, block_bytes);
  if (const auto header = entries.next()) {
    harness.outline(header->json, identity, thread.outline);
  }
  if (const auto type = thread.outline.lineage.find("agent_type"); type != thread.outline.lineage.end()) {
    thread.agent_type = type->second;
  }
}

/// A sub-agent that is a thread of its own may name only its parent.
void file_under_ancestors(std::vector<Thread>& threads) {
  std::map<std::string, std::string> above;
  for (const Thread& thread : threads) {
    if (!thread.agent_id.empty()) {
      above.emplace(thread.agent_id, thread.session_id);
    }
  }
  for (Thread& thread : threads) {
    for (std::set<std::string> seen; above.contains(thread.session_id) && seen.insert(thread.session_id).second;) {
      thread.session_id = above[thread.session_id];
    }
  }
}

std::string session_among(const Shelf& files, const std::string& name) {
  std::vector<std::pair<std::string, std::string>> ids;
  const fs::path file = names_file(name) ? fs::canonical(name) : fs::path();
  for (const Thread& thread : files.threads) {
    if (thread.target.path == file && !thread.session_id.empty()) {
      return thread.session_id;
    }
    ids.emplace_back(thread.session_id, thread.session_id);
    ids.emplace_back(thread.agent_id, thread.session_id);
  }
  if (const auto failure = files.unreadable.find(file); failure != files.unreadable.end()) {
    throw Error("unreadable", failure->second);
  }
  std::string session = file.empty() ? only_meaning(std::move(ids), name) : "";
  if (session.empty()) {
    throw Error("no-such-target",
                file.empty() ? fmt::format("{} is no session or agent id below {}", name, files.root.string())
                             : fmt::format("{} is no transcript of one session below {}", name, files.root.string()));
  }
  return session;
}

void drop_older(const Thread& named, Shelf& shelf) {
  constexpr std::size_t head_bytes = std::size_t{64} << 10;
  const Transcript file(named.target);
  Entries entries(file.text(), 0, io::to_the_end, head_bytes);
  transcript::Outline outline;
  for (auto entry = entries.next(); entry && !outline.started_at && entry->offset < head_bytes;
       entry = entries.next()) {
    outline.add_time(transcript::time_of(entry->json));
  }
  std::erase_if(shelf.threads, [&](const Thread& thread) {
    return (io::FileStamp::at(thread.target.path).modified_ns / 1'000'000) + io::day_ms < outline.started_at;
  });
}

/// The transcripts that may be of the same session as the one in `name`.
Shelf shelf_around(const std::string& name, bool only_recent) {
  Thread named = file_at(fs::canonical(name));
  io::JsonParser parser;
  identify(named, parser);
  const transcript::Harness* harness = transcript::harness_named(named.harness);
  if (harness == nullptr || named.session_id.empty()) {
    throw Error("no-such-target", name + " is no transcript of one session of a known harness");
  }
  const transcript::Reach reach = harness->reach_of(named.target.path, {named.session_id, named.agent_id});
  Shelf shelf = shelf_below(reach.folder, reach.depth);
  if (only_recent) {
    drop_older(named, shelf);
  }
  if (std::error_code ignored; fs::is_directory(reach.subfolder, ignored)) {
    Shelf more = shelf_below(reach.subfolder);
    shelf.threads.insert(shelf.threads.end(), more.threads.begin(), more.threads.end());
    shelf.unreadable.merge(more.unreadable);
  }
  std::erase_if(shelf.threads, [&](const Thread& thread) { return thread.place == named.place; });
  shelf.threads.push_back(std::move(named));
  sort_by_path(shelf);
  return shelf;
}

void identify_files(Shelf& files, unsigned workers) {
  std::vector<io::JsonParser> parsers(io::worker_count(workers));
  for_each_thread(files, indices_below(files.threads.size()), workers,
                  [&](std::size_t index, unsigned worker) { identify(files.threads[index], parsers[worker]); });
  file_under_ancestors(files.threads);
  for (Thread& thread : files.threads) {
    // A file that has just been created, or whose every line is damaged, is still a sub-agent by its place.
    if (const transcript::Identity place = transcript::identity_in_layout(thread.place);
        thread.harness.empty() && !place.agent_id.empty()) {
      thread.harness = transcript::claude_code().name();
      thread.session_id = place.session_id;
      thread.agent_id = place.agent_id;
    }
  }
}

void describe_agents(Shelf& files) {
  io::JsonParser parser;
  for_each_thread(files, indices_below(files.threads.size()), 1, [&](std::size_t index, unsigned) {
    if (!files.threads[index].agent_id.empty()) {
      describe(files.threads[index], parser, files.notices);
    }
  });
}

} // namespace

const transcript::Harness& Thread::author() const {
  const transcript::Harness* named = transcript::harness_named(harness);
  return named != nullptr ? *named : transcript::claude_code();
}

Shelf shelf_below(const fs::path& folder, std::size_t depth) {
  io::Tree tree;
  // A store below the folder would show each session a second time.
  tree.add(folder, depth, [](const fs::path& path) {
    return path.parent_path().filename() != "records" || !store::is_session_key(path.filename().native());
  });
  if (const auto failure = tree.failures.find(folder); failure != tree.failures.end()) {
    throw Error("unreadable", failure->second);
  }
  Shelf shelf{.root = fs::canonical(folder), .unreadable = std::move(tree.failures)};
  for (const fs::path& link : tree.links) {
    if (std::error_code ignored; fs::is_directory(link, ignored)) {
      shelf.notices.push_back(link.string() + " is a link to a folder, which is followed only when it is named");
    } else {
      tree.files.insert(link);
    }
  }
  std::set<fs::path> repeats;
  for (const fs::path& path : tree.files) {
    if (const fs::path plain = path.native().ends_with(".zst") ? transcript::plain_name(path) : fs::path();
        !plain.empty() && tree.files.contains(plain)) {
      if (transcript::begins_with_twin(plain, path)) {
        repeats.insert(path);
      } else if (transcript::begins_with_twin(path, plain)) {
        repeats.insert(plain);
      }
    }
  }
  for (const fs::path& path : tree.files) {
    const auto is_attachment = [&](const transcript::Harness* harness) {
      return harness->attachment_at(path).has_value();
    };
    if ((transcript::has_transcript_name(path.native()) || path == shelf.root) && !repeats.contains(path) &&
        std::ranges::none_of(transcript::harnesses(), is_attachment)) {
      shelf.threads.push_back(file_at(path));
    }
  }
  sort_by_path(shelf);
  return shelf;
}

void identify_threads(Shelf& shelf, bool with_lineage, unsigned workers) {
  if (!shelf.store && shelf.session_id.empty()) {
    identify_files(shelf, workers);
    if (with_lineage) {
      describe_agents(shelf);
    }
  }
}

void narrow_to_session(Shelf& files, const std::string& name, unsigned workers) {
  identify_files(files, workers);
  files.session_id = session_among(files, name);
  std::erase_if(files.threads, [&](const Thread& thread) { return thread.session_id != files.session_id; });
  describe_agents(files);
}

Shelf shelf_of(const ShelfChoice& choice) {
  if (choice.folder.empty() && (choice.session.empty() || !names_transcript_file(choice.session))) {
    return stored_shelf(choice);
  }
  Shelf files = choice.folder.empty() ? shelf_around(choice.session, choice.only_recent) : shelf_below(choice.folder);
  if (!choice.session.empty()) {
    narrow_to_session(files, choice.session, choice.workers);
  }
  return files;
}

std::vector<std::size_t> latest_threads(Shelf& shelf, const std::function<bool(std::size_t)>& matters) {
  const auto progress = [&](std::size_t index) {
    const Thread& thread = shelf.threads[index];
    return std::tuple(matters(index), thread.lines ? thread.outline.ended_at : std::nullopt,
                      thread.lines ? *thread.lines : io::FileStamp::at(thread.target.path).size);
  };
  std::vector<std::size_t> order = indices_below(shelf.threads.size());
  std::ranges::stable_sort(order, std::greater(), progress);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t index) { return std::string_view(shelf.threads[index].agent_id); });
  std::vector<std::size_t> chosen;
  for (const std::size_t index : order) {
    const Thread& thread = shelf.threads[index];
    if (chosen.empty() || shelf.threads[chosen.back()].agent_id != thread.agent_id) {
      chosen.push_back(index);
    } else if (const std::string notice =
                   fmt::format("{} is also in {}, which has got no further and is left out",
                               thread.agent_id.empty() ? "the main thread" : "sub-agent " + thread.agent_id,
                               thread.target.path.string());
               matters(index) && std::ranges::count(shelf.notices, notice) == 0) {
      shelf.notices.push_back(notice);
    }
  }
  return chosen;
}

void for_each_thread(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers,
                     const std::function<void(std::size_t, unsigned)>& job) {
  std::mutex mutex;
  io::run_in_parallel(indices.size(), io::worker_count(workers), [&](std::size_t at, unsigned worker) {
    try {
      io::within_memory([&] { job(indices[at], worker); });
    } catch (const Error& error) {
      if (io::is_listed(error.code(), "newer-format write-failed")) {
        throw;
      }
      const fs::path& path = shelf.threads[indices[at]].target.path;
      const std::scoped_lock guard(mutex);
      shelf.unreadable.emplace(path, io::about(path, error.what()));
    }
  });
}

std::vector<std::size_t> indices_below(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

} // namespace annals::corpus
