#include "migrate/composite.hpp"

#include "io/lines.hpp"
#include "io/text.hpp"
#include "transcript/harness.hpp"

#include <annals/error.hpp>

namespace annals::migration {
namespace {

constexpr std::string_view agent_mark = "--agent-";

bool is_abcd_id(std::string_view id) {
  return !id.empty() && std::ranges::all_of(id, [](char c) { return io::is_word(c) || io::is_one_of(c, ".-"); });
}

} // namespace

std::optional<Composite> split_composite(std::string_view id) {
  const std::size_t mark = id.rfind(agent_mark);
  if (mark == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view head = id.substr(0, mark);
  Composite parts{std::string(io::before(head, "--")), std::string(io::after(head, "--")),
                  std::string(id.substr(mark + agent_mark.size()))};
  return !parts.session_prefix.empty() && is_abcd_id(parts.agent_id) ? std::optional(std::move(parts)) : std::nullopt;
}

std::string recover_session(std::string_view prefix, io::ByteSource& body, io::JsonParser& parser) {
  std::string found;
  io::LineBlocks lines(body);
  for (std::string_view line = lines.next_line(); !line.empty(); line = lines.next_line()) {
    if (!io::without_bom(line).starts_with('{')) {
      continue;
    }
    for (const std::string_view id : transcript::sessions_named_in(parser.parse(line))) {
      if (!id.starts_with(prefix) || id == found || !is_abcd_id(id)) {
        continue;
      }
      if (!found.empty()) {
        throw Error("several-candidates", "its body names several sessions that begin as its composite id does");
      }
      found = id;
    }
  }
  if (found.empty()) {
    throw Error("no-candidate", "its body names no session that begins as its composite id does");
  }
  return found;
}

} // namespace annals::migration
