#include "corpus/comparison.hpp"

#include "io/text.hpp"
#include "redact/mask.hpp"

namespace annals::corpus {
namespace {

std::string_view next_line(io::LineBlocks& lines, redact::Input input) {
  std::string_view line = lines.next_line();
  while (input == redact::Input::transcript && !line.empty() && io::trimmed(io::without_bom(line)).empty()) {
    line = lines.next_line();
  }
  return line;
}

std::string essence(std::string_view line) {
  line = io::without_bom(line);
  return redact::without_tags(line.substr(0, line.find_last_not_of("\r\n") + 1));
}

} // namespace

Relation compare(io::ByteSource& fresh, io::ByteSource& stored, redact::Input input, redact::Redactor& redactor) {
  io::LineBlocks fresh_lines(fresh);
  io::LineBlocks stored_lines(stored);
  while (true) {
    const std::string_view fresh_line = next_line(fresh_lines, input);
    const std::string_view stored_line = next_line(stored_lines, input);
    if (fresh_line.empty() || stored_line.empty()) {
      return fresh_line.empty() ? Relation::contained : Relation::continuation;
    }
    if (fresh_line == stored_line) {
      continue;
    }
    const std::string ours = essence(fresh_line);
    const std::string theirs = essence(redactor.lines(stored_line).text());
    if (ours == theirs) {
      continue;
    }
    // A last line without its newline may be the beginning of the other side's.
    if (!fresh_line.ends_with('\n') && theirs.starts_with(ours)) {
      return Relation::contained;
    }
    return !stored_line.ends_with('\n') && ours.starts_with(theirs) ? Relation::continuation : Relation::different;
  }
}

} // namespace annals::corpus
