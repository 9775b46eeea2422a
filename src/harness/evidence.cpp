#include "harness/evidence.hpp"

#include "harness/thread_state.hpp"
#include "os/lines.hpp"
#include "text/text.hpp"
#include "json/salvage.hpp"

namespace annals::harness {

void gather(json::Json entry, Evidence& evidence) {
  for (const Harness* harness : harnesses()) {
    if (evidence.harness.empty() && harness->format.recognises(entry)) {
      evidence.harness = harness->name;
    }
    if (evidence.harness == harness->name) {
      harness->format.gather(entry, evidence);
      return;
    }
  }
}

void gather_from_damaged(std::string_view line, json::Parser& parser, Evidence& evidence) {
  for (const std::string_view object : json::objects_in_damaged_line(line)) {
    if (const json::Json entry = parser.parse(object)) {
      gather(entry, evidence);
    }
  }
  evidence.opens_damaged = evidence.opens_damaged || (evidence.harness.empty() && text::contains(line, "{"));
}

Identity identify(const Evidence& evidence, const fs::path& path) {
  const Harness* harness = harness_named(evidence.harness);
  if (harness == nullptr || evidence.session_ids.empty()) {
    return {.refusal = Refusal::no_session_id,
            .detail = "no line names a session of a known harness (a transcript has one JSON object a line, ended by "
                      "LF or CRLF, not CR alone)"};
  }
  Identity identity = harness->layout->identify(evidence, path);
  if (!identity.is_refused() && (!model::is_fit_id(identity.session_id) ||
                                 (!identity.agent_id.empty() && !model::is_fit_id(identity.agent_id)))) {
    return {.refusal = Refusal::no_session_id,
            .detail = "its session or agent id is not a plain name of at most 128 letters, digits and _-.@:"};
  }
  return identity;
}

void gather_lines(std::string_view lines, json::Parser& parser, Evidence& evidence) {
  while (!lines.empty()) {
    const std::string_view line = text::take_line(lines);
    if (const json::Json entry = parser.parse(line)) {
      gather(entry, evidence);
    } else {
      gather_from_damaged(line, parser, evidence);
    }
  }
  parser.trim();
}

bool gather_head(os::ByteSource& bytes, const fs::path& path, json::Parser& parser, Evidence& evidence,
                 Identity& identity) {
  if (ThreadState* state = as_state(bytes)) {
    gather_lines(state->header_line(), parser, evidence);
    identity = identify(evidence, path);
    return false;
  }
  constexpr std::size_t block_bytes = std::size_t{4} << 10;
  constexpr std::size_t max_bytes_for_directory = std::size_t{1} << 20;
  os::LineBlocks blocks(bytes, 0, os::to_the_end, block_bytes);
  for (std::size_t read = 0; !blocks.at_end();) {
    const std::string_view block = blocks.next();
    gather_lines(block, parser, evidence);
    read += block.size();
    identity = identify(evidence, path);
    if (!identity.is_refused() &&
        (!evidence.directories.empty() || !evidence.directory_hashes.empty() || read > max_bytes_for_directory)) {
      break;
    }
  }
  return blocks.at_end();
}

Evidence evidence_in(os::ByteSource& bytes, std::uint64_t end, json::Parser& parser) {
  Evidence evidence;
  os::LineBlocks blocks(bytes, 0, end);
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    gather_lines(block, parser, evidence);
  }
  return evidence;
}

} // namespace annals::harness
