#include "transcript/evidence.hpp"

#include "io/lines.hpp"

namespace annals::transcript {

void gather_lines(std::string_view lines, io::JsonParser& parser, Evidence& evidence) {
  while (!lines.empty()) {
    const std::string_view line = io::take_line(lines);
    if (const io::Json entry = parser.parse(line)) {
      gather(entry, evidence);
    } else {
      gather_from_damaged(line, parser, evidence);
    }
  }
}

Evidence evidence_in(io::ByteSource& bytes, std::uint64_t end, io::JsonParser& parser) {
  Evidence evidence;
  io::LineBlocks blocks(bytes, 0, end);
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    gather_lines(block, parser, evidence);
  }
  return evidence;
}

} // namespace annals::transcript
