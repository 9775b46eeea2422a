#include "stream/task/reader.hpp"

#include "io/text.hpp"
#include "stream/task/probe.hpp"

namespace annals::stream {
namespace {

void parse_strictly(const corpus::Thread& thread, bool for_log, ParsedThread& parsed) {
  const corpus::Transcript transcript(thread.target);
  corpus::Entries entries(transcript.text());
  transcript::MessageReader reader(for_log);
  transcript::Evidence evidence;
  while (const auto entry = entries.next()) {
    reader.add(entry->json, entry->offset, entry->line.size());
    if (thread.session_id.empty()) {
      transcript::gather(entry->json, evidence);
    }
  }
  const transcript::Identity identity = thread.session_id.empty()
                                            ? transcript::identify(evidence, thread.target.path)
                                            : transcript::Identity{thread.session_id, thread.agent_id};
  parsed.session_id = identity.session_id;
  parsed.agent_id = identity.agent_id;
  parsed.rank = transcript::usual_place(identity);
  parsed.messages = reader.finish();
  parsed.errors = entries.errors();
  transcript.throw_if_damaged();
}

} // namespace

TaskReader::TaskReader(corpus::Shelf all, unsigned workers) : shelf(std::move(all)), workers_(workers) {
  std::erase_if(shelf.threads, [](const corpus::Thread& thread) {
    return transcript::is_compactor(io::after(thread.place.filename().native(), "agent-"));
  });
}

void TaskReader::look_for(const std::vector<std::string>& refs) {
  std::set<std::string> fresh;
  for (const std::string& ref : refs) {
    const std::string needle = needle_for(ref);
    if (std::ranges::none_of(needles_, [&](const std::string& old) { return io::contains(needle, old); })) {
      fresh.insert(needle);
    }
  }
  if (fresh.empty()) {
    return;
  }
  std::vector<std::size_t> found =
      shelf.store ? corpus::indices_below(shelf.threads.size()) : probe_files(shelf, fresh, workers_);
  needles_.merge(fresh);
  std::erase_if(found, [&](std::size_t index) { return gists_.contains(index); });
  std::vector<transcript::Gist> gists = corpus::gists_of(shelf, found, workers_);
  for (const std::size_t index : found) {
    gists_[index] = std::move(gists[index]);
  }
  const auto has_needle = [&](std::string_view ref, std::uint64_t) {
    return std::ranges::any_of(needles_, [&](const std::string& needle) { return io::contains(ref, needle); });
  };
  std::ranges::copy(shelf.store ? mentioning(has_needle) : found, std::inserter(hits_, hits_.end()));
}

std::vector<std::size_t> TaskReader::mentioning(const Wanted& wanted) const {
  std::vector<std::size_t> found;
  for (const auto& [index, gist] : gists_) {
    if (std::ranges::any_of(gist.tasks.refs, [&](const auto& ref) { return wanted(ref.first, ref.second); })) {
      found.push_back(index);
    }
  }
  return found;
}

std::set<std::string, std::less<>> TaskReader::refs_mentioned(transcript::Mention how) const {
  std::set<std::string, std::less<>> refs;
  for (const auto& [index, gist] : gists_) {
    for (const auto& [ref, ways] : gist.tasks.refs) {
      if ((ways & how) != 0) {
        refs.insert(ref);
      }
    }
  }
  return refs;
}

void TaskReader::parse(const std::vector<std::size_t>& indices, bool for_log) {
  std::vector<std::size_t> fresh;
  for (const std::size_t index : indices) {
    if (parsed_.try_emplace(index, ParsedThread{index}).second) {
      fresh.push_back(index);
    }
  }
  corpus::for_each_thread(shelf, fresh, workers_, [&](std::size_t index, unsigned) {
    parse_strictly(shelf.threads[index], for_log, parsed_.at(index));
  });
}

std::vector<Activity> TaskReader::activities(const std::vector<std::size_t>& indices, std::string_view team,
                                             bool for_log) {
  parse(indices, for_log);
  std::vector<Activity> all;
  for (const std::size_t index : indices) {
    for (Activity& activity : activities_in(parsed_.at(index))) {
      if (team.empty() || activity.team.empty() || io::equal_caseless(activity.team, team)) {
        all.push_back(std::move(activity));
      }
    }
  }
  return all;
}

std::vector<std::string> TaskReader::damage_notices() const {
  std::vector<std::string> notices;
  for (const auto& [index, thread] : parsed_) {
    if (thread.errors.count > 0) {
      notices.push_back(path_of(index) + ": " + thread.errors.notice());
    }
  }
  return notices;
}

std::map<std::string, std::string> TaskReader::agent_names() const {
  std::map<std::string, std::string> names;
  for (const auto& [index, gist] : gists_) {
    for (const auto& [call_id, spawn] : gist.spawns) {
      if (parsed_.contains(index) && !spawn.agent_id.empty() && !spawn.name.empty()) {
        names.emplace(spawn.agent_id, io::lowered(spawn.name));
      }
    }
  }
  return names;
}

} // namespace annals::stream
