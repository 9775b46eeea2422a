#include "stream/agent/pager.hpp"

namespace annals::stream {

AgentPage page_of(const std::vector<Strand>& strands, corpus::Shelf& shelf, AgentCursor cursor, std::size_t limit) {
  // Ranking a line by the latest time so far in its strand gives the same order as always taking the earliest head.
  using Rank = std::tuple<std::optional<std::int64_t>, std::size_t, std::uint64_t>;
  struct Candidate {
    AgentEvent event; ///< Without a line if that is unreadable.
    Position after;
  };
  std::map<Rank, Candidate> best;
  const auto has_room = [&](const Rank& rank) { return best.size() <= limit || rank < best.rbegin()->first; };
  for (std::size_t index = 0; index < strands.size(); ++index) {
    const Strand& strand = strands[index];
    const Position from = cursor.of(strand.key);
    std::optional<std::int64_t> time = from.lines == 0 ? strand.opening.time : std::nullopt;
    if (!has_room({time, index, 0})) {
      continue;
    }
    strand.read(shelf, from, [&](const Strand::Line& line) {
      time = std::max(time, transcript::time_of(line.entry));
      const Rank rank{time, index, line.after.lines};
      if (!has_room(rank)) {
        return false;
      }
      best[rank] = {{line.label, std::string(line.entry ? line.text : ""), shelf.threads[strand.thread].target},
                    line.after};
      if (best.size() > limit + 1) {
        best.erase(std::prev(best.end()));
      }
      return true;
    });
  }
  AgentPage page{.truncated = best.size() > limit};
  if (page.truncated) {
    best.erase(std::prev(best.end()));
  }
  for (auto& [rank, candidate] : best) {
    cursor.move(strands[std::get<1>(rank)].key, candidate.after);
    if (candidate.event.line.empty()) {
      ++page.unreadable;
    } else {
      page.events.push_back(std::move(candidate.event));
    }
  }
  page.next_since = cursor.text();
  return page;
}

} // namespace annals::stream
