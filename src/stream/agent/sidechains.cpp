#include "stream/agent/sidechains.hpp"

#include "io/lines.hpp"

namespace annals::stream {

Sidechains Sidechains::in(io::ByteSource& text) {
  Sidechains found;
  std::map<std::string, std::size_t> by_uuid;
  std::map<std::string, std::size_t> by_agent;
  io::JsonParser parser;
  io::LineBlocks blocks(text);
  std::uint64_t number = 0;
  for (std::string_view line = blocks.next_line(); !line.empty(); line = blocks.next_line(), ++number) {
    if (!transcript::SidechainLine::may_be(line)) {
      continue;
    }
    const io::Json entry = parser.parse(line);
    const std::optional<transcript::SidechainLine> place = transcript::SidechainLine::of(entry);
    const std::size_t fresh = found.children.size();
    const std::size_t latest = found.lines.empty() ? fresh : found.lines.rbegin()->second;
    if (!place) {
      if (!entry && latest != fresh && line.ends_with('\n')) {
        found.lines.emplace(number, latest);
      }
      continue;
    }
    std::size_t child = place->parent.empty() && !place->uuid.empty() ? fresh : latest;
    if (!place->agent_id.empty()) {
      child = by_agent.try_emplace(place->agent_id, fresh).first->second;
    } else if (const auto parent = by_uuid.find(place->parent); !place->parent.empty() && parent != by_uuid.end()) {
      child = parent->second;
    }
    if (child == fresh) {
      const std::string& id = place->agent_id.empty() ? place->uuid : place->agent_id;
      found.children.push_back({id.empty() || by_uuid.contains(id) ? "line-" + std::to_string(number + 1) : id});
      found.spawns.emplace_back();
    }
    if (transcript::Opening& opening = found.children[child].opening; !opening.over) {
      transcript::read_opening(entry, number, opening);
    }
    transcript::read_spawns(entry, found.spawns[child]);
    by_uuid[place->uuid] = child;
    found.lines.emplace(number, child);
  }
  return found;
}

} // namespace annals::stream
