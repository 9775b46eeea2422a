#include "transcript/work/ledger_maker.hpp"

#include "io/abridge.hpp"
#include "io/lines.hpp"
#include "io/salvage.hpp"
#include "io/text.hpp"
#include "transcript/harness.hpp"

namespace annals::transcript {

void LedgerMaker::add(io::Json entry) {
  if (const Harness* harness = reader_ ? nullptr : author_of(entry)) {
    reader_ = harness->work_reader(book_);
  }
  book_.ledger.is_foreign = !reader_;
  if (reader_) {
    reader_->read(entry, lines_);
  }
  ++lines_;
}

void LedgerMaker::add_line(std::string_view line, bool padded) {
  thread_local io::JsonParser parser;
  thread_local std::string buffer;
  if (io::is_blank_line(line)) {
    return;
  }
  if (const io::Json entry = parser.parse_value(padded ? io::abridged(line, buffer) : line, padded);
      entry.is_object() || entry.is_array()) {
    add(entry);
    return;
  }
  ++book_.ledger.damaged_lines;
  ++lines_;
  if (reader_) {
    reader_->lose_line();
  }
  for (const std::string_view object : io::objects_in_damaged_line(line)) {
    if (const io::Json entry = parser.parse(object)) {
      add(entry);
    }
  }
}

void LedgerMaker::add_all(io::ByteSource& text) {
  // Small enough to be still in the processor's cache when it is parsed.
  constexpr std::size_t block_bytes = std::size_t{128} << 10;
  io::LineBlocks blocks(text, 0, io::to_the_end, block_bytes);
  for (std::string_view line = blocks.next_line(); !line.empty(); line = blocks.next_line()) {
    add_line(line, true);
  }
}

} // namespace annals::transcript
