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

bool gather_head(io::ByteSource& bytes, const fs::path& path, io::JsonParser& parser, Evidence& evidence,
                 Identity& identity) {
  constexpr std::size_t block_bytes = std::size_t{8} << 10;
  constexpr std::size_t max_bytes_for_directory = std::size_t{1} << 20;
  io::LineBlocks blocks(bytes, 0, io::to_the_end, block_bytes);
  for (std::size_t read = 0; !blocks.at_end();) {
    const std::string_view block = blocks.next();
    gather_lines(block, parser, evidence);
    read += block.size();
    identity = identify(evidence, path);
    if (identity.refusal.empty() &&
        (!evidence.directories.empty() || !evidence.directory_hashes.empty() || read > max_bytes_for_directory)) {
      break;
    }
  }
  return blocks.at_end();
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
