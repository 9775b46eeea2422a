#include "stream/task/discovery.hpp"

#include "io/text.hpp"

#include <fmt/format.h>

namespace annals::stream {
namespace {

bool belongs(const Target& target, const transcript::Team& team) {
  constexpr int opening_lines = 40;
  constexpr std::size_t block_bytes = std::size_t{16} << 10;
  const corpus::Transcript file(target);
  io::LineBlocks lines(file.text(), 0, io::to_the_end, block_bytes);
  const std::string name = io::lowered(team.name);
  thread_local io::JsonParser parser;
  for (int count = 0; count < opening_lines;) {
    const std::string_view line = lines.next_line();
    if (line.empty()) {
      break;
    }
    count += io::trimmed(line).empty() ? 0 : 1;
    if (io::contains(io::lowered(line), name) && transcript::names_team(parser.parse(line), team.name)) {
      return true;
    }
  }
  return false;
}

/// Empty if no project holds any of the known sessions.
fs::path project_with_known_session(const transcript::Team& team) {
  std::vector<fs::path> projects = team.projects;
  for (const std::string& name : io::names_in(team.projects_folder())) {
    projects.push_back(team.projects_folder() / name);
  }
  for (const std::string& session : team.sessions) {
    for (const fs::path& project : projects) {
      if (std::error_code ignored;
          transcript::is_fit_id(session) && (fs::exists(project / transcript::usual_place({session}), ignored) ||
                                             fs::is_directory(project / session, ignored))) {
        return project;
      }
    }
  }
  return {};
}

corpus::Shelf files_in(const fs::path& project, const transcript::Team& team, unsigned workers) {
  corpus::Shelf shelf = corpus::shelf_below(project);
  std::erase_if(shelf.threads, [&](const corpus::Thread& thread) {
    const fs::path top = *thread.place.lexically_relative(shelf.root).begin();
    return top != thread.session_by_place() && top != transcript::usual_place({thread.session_by_place()});
  });
  narrow_to_team(shelf, team, workers);
  return shelf;
}

} // namespace

void narrow_to_team(corpus::Shelf& shelf, const transcript::Team& team, unsigned workers) {
  std::set<std::string> sessions(team.sessions.begin(), team.sessions.end());
  std::vector<std::size_t> unknown = corpus::indices_below(shelf.threads.size());
  std::erase_if(unknown, [&](std::size_t index) { return sessions.contains(shelf.threads[index].session_by_place()); });
  std::vector<char> named(shelf.threads.size());
  corpus::for_each_thread(shelf, unknown, workers, [&](std::size_t index, unsigned) {
    named[index] = static_cast<char>(belongs(shelf.threads[index].target, team));
  });
  for (const std::size_t index : unknown) {
    if (named[index] != 0) {
      sessions.insert(shelf.threads[index].session_by_place());
    }
  }
  sessions.erase("");
  std::erase_if(shelf.threads,
                [&](const corpus::Thread& thread) { return !sessions.contains(thread.session_by_place()); });
}

corpus::Shelf shelf_of_team(const transcript::Team& team, unsigned workers) {
  const fs::path known = project_with_known_session(team);
  corpus::Shelf shelf;
  for (const fs::path& project : known.empty() ? team.projects : std::vector{known}) {
    if (std::error_code ignored; shelf.threads.empty() && fs::is_directory(project, ignored)) {
      corpus::Shelf next = files_in(project, team, workers);
      next.unreadable.merge(shelf.unreadable);
      shelf = std::move(next);
    }
  }
  if (shelf.threads.empty()) {
    shelf.notices.push_back(fmt::format("{} has no transcripts of team {}; if they were ingested, add --repo",
                                        team.projects_folder().string(), team.name));
  }
  return shelf;
}

} // namespace annals::stream
