#include "transcript/gist.hpp"

#include "io/json_writer.hpp"
#include "io/lines.hpp"
#include "transcript/tasks/links.hpp"

namespace annals::transcript {
namespace {

enum Key : std::uint8_t { links, tool_name, answered_call };

const io::KeywordSet& keys() {
  static const io::KeywordSet set({{'"' + std::string(links_key) + '"', true, links},
                                   {R"("name")", true, tool_name},
                                   {R"("tool_use_id")", true, answered_call}});
  return set;
}

bool marks_task(std::uint32_t key, std::string_view after) {
  return key == links || (key == tool_name && task_tool_named(io::value_after_key(after)) != nullptr);
}

} // namespace

void Gist::add(std::string_view lines) {
  thread_local const io::KeywordSearch search(keys());
  thread_local io::JsonParser parser;
  std::vector<io::Hit> hits;
  search.find(lines, hits);
  std::size_t done = 0;
  for (const io::Hit hit : hits) {
    const std::string_view after = lines.substr(hit.end);
    if (hit.begin < done || !(marks_task(hit.label, after) ||
                              (hit.label == answered_call && tasks.awaited.contains(io::value_after_key(after))))) {
      continue;
    }
    const std::size_t begin = lines.rfind('\n', hit.begin) + 1;
    done = std::min(lines.find('\n', hit.end), lines.size());
    const std::string_view line = lines.substr(begin, done - begin);
    if (const io::Json entry = parser.parse(line)) {
      tasks.add(entry);
    } else {
      tasks.add_damaged(line);
    }
  }
}

Gist Gist::of(io::ByteSource& text) {
  Gist gist;
  io::LineBlocks blocks(text);
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    gist.add(block);
  }
  return gist;
}

std::string Gist::to_json() const {
  io::JsonWriter json;
  json.object([&] { json.field("tasks", tasks.refs).field("awaited", tasks.awaited); });
  return json.text();
}

Gist Gist::from_json(std::string_view json) {
  thread_local io::JsonParser parser;
  const io::Json members = parser.parse(json);
  Gist gist;
  members["tasks"].read(gist.tasks.refs);
  members["awaited"].read(gist.tasks.awaited);
  return gist;
}

TaskMarkerProbe::TaskMarkerProbe() : probe_(keys()) {}

bool TaskMarkerProbe::finds(io::ByteSource& text) {
  return probe_.finds(text, marks_task);
}

} // namespace annals::transcript
