#include "stream/agent/strand.hpp"

#include "io/text.hpp"

namespace annals::stream {
namespace {

/// A line's start at or before `position`, and its number.
std::pair<std::uint64_t, std::uint64_t> start_for(const corpus::Transcript& transcript, Position position) {
  if (position.lines == 0) {
    return {0, 0};
  }
  std::uint64_t offset = position.last_offset;
  char before = 0;
  if (store::RecordBody* record = transcript.record()) {
    offset = record->after_newlines(position.lines - 1).value_or(0);
  } else if (offset > 0 && (transcript.text().read_at(offset - 1, &before, 1) == 0 || before != '\n')) {
    offset = 0;
  }
  return {offset, offset == 0 ? 0 : position.lines - 1};
}

/// Null for a line that is not the strand's.
const std::string* label_of(const Strand& strand, std::uint64_t number) {
  if (!strand.label.empty()) {
    return strand.opening.replays(number) ? nullptr : &strand.label;
  }
  const auto found = strand.sidechain_labels.find(number);
  return found == strand.sidechain_labels.end() ? nullptr : &found->second;
}

/// Returns a notice, or nothing.
std::string read_lines(const Strand& strand, const corpus::Transcript& transcript, Position from,
                       const std::function<bool(const Strand::Line&)>& visit) {
  constexpr std::size_t block_bytes = std::size_t{32} << 10;
  thread_local corpus::EntryParser parser;
  auto [offset, number] = start_for(transcript, from);
  io::LineBlocks lines(transcript.text(), offset, io::to_the_end, block_bytes);
  for (std::string_view text = lines.next_line(); !text.empty();
       offset += text.size(), ++number, text = lines.next_line()) {
    const std::string* label = number < from.lines ? nullptr : label_of(strand, number);
    // The lines of a damaged frame read as blank.
    if (label == nullptr || (io::trimmed(io::without_bom(text)).empty() && transcript.damage().empty())) {
      continue;
    }
    const std::optional<corpus::Entry> entry = parser.parse(text, offset);
    if (!entry && !text.ends_with('\n')) {
      return "its last line is cut off, or still being written";
    }
    if (!visit({*label,
                text,
                entry ? entry->json : io::Json(),
                {number + 1, transcript.record() != nullptr ? 0 : offset}})) {
      return "";
    }
  }
  if (number < from.lines) {
    return "it has fewer lines than the cursor has passed";
  }
  return strand.opening.is_replaying() ? "so far it only repeats its parent's history" : "";
}

} // namespace

void Strand::read(corpus::Shelf& shelf, Position from, const std::function<bool(const Line&)>& visit) const {
  const corpus::Thread& source = shelf.threads[thread];
  if (source.lines == from.lines) {
    return;
  }
  corpus::for_each_thread(shelf, {thread}, 1, [&](std::size_t, unsigned) {
    const corpus::Transcript transcript(source.target);
    if (const std::string notice = read_lines(*this, transcript, from, visit); !notice.empty()) {
      shelf.notices.push_back(source.target.path.string() + ": " + notice);
    }
    transcript.throw_if_damaged();
  });
}

} // namespace annals::stream
