// Lists the raw transcripts below a folder or around a file, and reads whose they are.
#include "store/sessions/transcript_files.hpp"

#include "harness/evidence.hpp"
#include "harness/source.hpp"
#include "os/log.hpp"
#include "os/tree.hpp"
#include "os/workers.hpp"
#include "store/sessions/target.hpp"
#include "text/text.hpp"
#include "text/time.hpp"

#include <fmt/format.h>

namespace annals::store {
namespace {

TranscriptInfo file_at(const fs::path& path) {
  return {.target = {.path = path, .is_record = false}, .place = harness::plain_name(path)};
}

fs::path canonical_locator(const fs::path& name) {
  if (harness::lies_in_database(name)) {
    return fs::canonical(name.parent_path()) / name.filename();
  }
  // A file that has a twin may go by the twin's name.
  const fs::path file = fs::canonical(name);
  const harness::Source* source = harness::source_for(file.native());
  const std::vector<harness::SourceItem> items =
      source != nullptr ? source->list(file, os::FileStamp::at(file)) : std::vector<harness::SourceItem>();
  return items.size() == 1 && !harness::lies_in_database(items.front().locator) ? fs::path(items.front().locator)
                                                                                : file;
}

void add_threads(const fs::path& path, TranscriptSet& set) {
  try {
    const harness::Source* source =
        path == set.root ? &harness::source_of_named(path) : harness::source_for(path.native());
    if (source == &harness::jsonl_files()) {
      set.transcripts.push_back(file_at(path));
    } else if (source != nullptr) {
      for (const harness::SourceItem& item : source->list(path, os::FileStamp::at(path))) {
        set.transcripts.emplace_back(file_at(item.locator)).stamp = item.change_token;
      }
    }
  } catch (const Error& error) {
    set.unreadable.emplace(path, error.what());
  }
}

void identify(TranscriptInfo& info, json::Parser& parser) {
  const Transcript file(info.target);
  model::Evidence evidence;
  model::Identity identity;
  harness::gather_head(file.text(), info.target.path, parser, evidence, identity);
  // A fork may open with its ancestors' lines.
  if (const std::string stem = info.place.stem(); model::is_uuid(stem) && identity.session_id != stem) {
    const model::Identity whole =
        harness::identify(harness::evidence_in(file.text(), os::to_the_end, parser), info.target.path);
    identity = !whole.is_refused() ? whole : identity;
  }
  info.harness = evidence.harness;
  info.session_id = identity.session_id;
  info.agent_id = identity.agent_id;
  info.directory = evidence.first_directory;
}

void describe(TranscriptInfo& info, json::Parser& parser, std::vector<std::string>& notices) {
  const harness::Harness& harness = info.author();
  const model::Identity identity{info.session_id, info.agent_id};
  const harness::Location location = harness.layout->locate(info.target.path, identity);
  info.outline.lineage = location.lineage;
  if (!location.sidecar.empty() && !harness.read_sidecar(location.sidecar, parser, info.outline)) {
    notices.push_back(location.sidecar + " is no JSON object in UTF-8, so its sub-agent may lack its name");
  }
  const Transcript file(info.target);
  constexpr std::size_t block_bytes = std::size_t{8} << 10;
  model::Entries entries(file.text(), 0, os::to_the_end, block_bytes);
  if (const auto header = entries.next()) {
    harness.format.outline(header->json, identity, info.outline);
  }
  if (const auto type = info.outline.lineage.find("agent_type"); type != info.outline.lineage.end()) {
    info.agent_type = type->second;
  }
}

std::string session_among(const TranscriptSet& files, const std::string& name) {
  const auto recency = [](const TranscriptInfo& info) {
    return std::pair(!info.session_id.empty(), info.source_stamp().modified_ns);
  };
  if (name == last_target && !files.transcripts.empty()) {
    if (const auto last = std::ranges::max_element(files.transcripts, {}, recency); !last->session_id.empty()) {
      return last->session_id;
    }
  }
  std::vector<std::pair<std::string, std::string>> ids;
  const fs::path file = names_file(name) ? canonical_locator(name) : fs::path();
  for (const TranscriptInfo& info : files.transcripts) {
    if (info.target.path == file && !info.session_id.empty()) {
      return info.session_id;
    }
    ids.emplace_back(info.session_id, info.session_id);
    ids.emplace_back(info.agent_id, info.session_id);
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

void drop_older(const TranscriptInfo& named, TranscriptSet& set) {
  constexpr std::size_t head_bytes = std::size_t{64} << 10;
  const Transcript file(named.target);
  model::Entries entries(file.text(), 0, os::to_the_end, head_bytes);
  model::Outline outline;
  for (auto entry = entries.next(); entry && !outline.started_at && entry->offset < head_bytes;
       entry = entries.next()) {
    outline.add_time(named.author().format.time_of(entry->json));
  }
  std::erase_if(set.transcripts, [&](const TranscriptInfo& info) {
    return (info.source_stamp().modified_ns / 1'000'000) + text::day_ms < outline.started_at;
  });
}

void identify_each(TranscriptSet& files, unsigned workers) {
  std::vector<json::Parser> parsers(os::worker_count(workers));
  for_each_transcript(files, indices_below(files.transcripts.size()), workers,
                      [&](std::size_t index, unsigned worker) { identify(files.transcripts[index], parsers[worker]); });
  file_under_ancestors(files.transcripts);
  for (TranscriptInfo& info : files.transcripts) {
    // A sub-agent's file that is still empty, or wholly damaged, is identified by its path.
    for (const harness::Harness* harness : harness::harnesses()) {
      const model::Identity place = info.harness.empty() ? harness->layout->identity_at(info.place) : model::Identity();
      if (!place.agent_id.empty()) {
        std::tie(info.harness, info.session_id, info.agent_id) =
            std::tie(harness->name, place.session_id, place.agent_id);
      }
    }
  }
}

void describe_agents(TranscriptSet& files) {
  json::Parser parser;
  for_each_transcript(files, indices_below(files.transcripts.size()), 1, [&](std::size_t index, unsigned) {
    if (!files.transcripts[index].agent_id.empty()) {
      describe(files.transcripts[index], parser, files.notices);
    }
  });
}

} // namespace

TranscriptSet transcripts_below(const fs::path& folder, std::size_t depth) {
  os::Tree tree;
  // A store below the folder would show each session a second time.
  bool has_store = false;
  tree.add(folder, depth, [&](const fs::path& path) {
    const bool is_stored = path.parent_path().filename() == "records" && is_session_key(path.filename().native());
    has_store = has_store || is_stored;
    return !is_stored;
  });
  if (const auto failure = tree.failures.find(folder); failure != tree.failures.end()) {
    throw Error("unreadable", failure->second);
  }
  TranscriptSet set{.root = fs::canonical(folder), .unreadable = std::move(tree.failures)};
  for (const fs::path& link : tree.links) {
    if (std::error_code ignored; fs::is_directory(link, ignored)) {
      set.notices.push_back(link.string() + " is a link to a folder, which is followed only when it is named");
    } else {
      tree.files.insert(link);
    }
  }
  os::log_step("files below the folder", tree.files.size());
  std::set<fs::path> repeats;
  for (const fs::path& path : tree.files) {
    if (const fs::path plain = path.native().ends_with(".zst") ? harness::plain_name(path) : fs::path();
        !plain.empty() && tree.files.contains(plain)) {
      if (harness::begins_with_twin(plain, path)) {
        repeats.insert(path);
      } else if (harness::begins_with_twin(path, plain)) {
        repeats.insert(plain);
      }
    }
  }
  for (const fs::path& path : tree.files) {
    if (const auto attachment = harness::attachment_at(path)) {
      if (const auto& [author, place] = *attachment; author->attachments->is_usage_log(path)) {
        TranscriptInfo& log = set.usage_logs.emplace_back(file_at(path));
        log.harness = author->name;
        log.session_id = place.session_name();
      }
    } else if (!repeats.contains(path)) {
      add_threads(path, set);
    }
  }
  if (has_store && set.transcripts.empty()) {
    throw Error("usage", folder.string() + " holds stores, and no raw transcript; read them with --store NAME or "
                                           "--all-repos, and set ANNALS_HOME if they are not this machine's");
  }
  sort_by_path(set);
  return set;
}

TranscriptSet transcripts_around(const std::string& name, bool only_recent) {
  TranscriptInfo named = file_at(canonical_locator(name));
  json::Parser parser;
  identify(named, parser);
  const harness::Harness* harness = harness::harness_named(named.harness);
  if (harness == nullptr || named.session_id.empty()) {
    throw Error("no-such-target", name + " is no transcript of one session of a known harness");
  }
  const harness::Reach reach = harness->layout->reach_of(named.target.path, {named.session_id, named.agent_id});
  TranscriptSet set = transcripts_below(reach.folder, reach.depth);
  if (only_recent) {
    drop_older(named, set);
  }
  if (std::error_code ignored; fs::is_directory(reach.subfolder, ignored)) {
    TranscriptSet more = transcripts_below(reach.subfolder);
    set.transcripts.insert(set.transcripts.end(), more.transcripts.begin(), more.transcripts.end());
    set.usage_logs.insert(set.usage_logs.end(), more.usage_logs.begin(), more.usage_logs.end());
    set.unreadable.merge(more.unreadable);
  }
  std::erase_if(set.transcripts, [&](const TranscriptInfo& info) { return info.place == named.place; });
  set.transcripts.push_back(std::move(named));
  sort_by_path(set);
  return set;
}

void identify_files(TranscriptSet& files, bool with_lineage, unsigned workers) {
  identify_each(files, workers);
  if (with_lineage) {
    describe_agents(files);
  }
}

void narrow_to_session(TranscriptSet& files, const std::string& name, unsigned workers) {
  identify_each(files, workers);
  files.session_id = session_among(files, name);
  for (std::vector<TranscriptInfo>* list : {&files.transcripts, &files.usage_logs}) {
    std::erase_if(*list, [&](const TranscriptInfo& info) { return info.session_id != files.session_id; });
  }
  describe_agents(files);
}

model::Outline outline_of(const TranscriptInfo& file, model::Entries& entries) {
  model::Outline outline = file.outline;
  while (const std::optional<model::Entry> entry = entries.next()) {
    file.author().format.outline(entry->json, {file.session_id, file.agent_id}, outline);
  }
  return outline;
}

} // namespace annals::store
