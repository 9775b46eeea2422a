#include "redact/cuts.hpp"

#include "os/lines.hpp"
#include "os/system.hpp"
#include "redact/finders/finders.hpp"
#include "text/text.hpp"

namespace annals::redact {
namespace {

/// An indented JSON document up to this size is redacted as JSON, and a larger one as text.
constexpr std::size_t max_document_bytes = std::size_t{32} << 20;
/// How far on each side of a cut a match that spans lines is looked for.
constexpr std::size_t cut_reach = std::size_t{8} << 10;
constexpr int max_cuts_tried = 128;

/// The start of the line that holds the byte before `end`.
std::size_t line_before(std::string_view text, std::size_t end) {
  return end < 2 ? 0 : os::last_newline(text.substr(0, end - 1)) + 1;
}

bool starts_with_bracket(std::string_view line) {
  line = text::without_bom(line);
  return !line.empty() && text::is_one_of(line.front(), "{}[]");
}

bool ends_in_entry(std::string_view block) {
  return block.ends_with("}\n") || block.ends_with("}\r\n");
}

/// The start of the indented document that is still open at the end of `block`; `npos` if there is none.
std::size_t open_document(std::string_view block) {
  for (std::size_t end = block.size(); end > 0;) {
    const std::size_t begin = line_before(block, end);
    const std::string_view line = Span{begin, end}.in(block);
    if (!text::is_blank(line.front()) && !text::trimmed(line).empty()) {
      return opens_document(line) ? begin : npos;
    }
    end = begin;
  }
  return npos;
}

/// The last start of a line, up to `latest`, where cutting `block` changes nothing about what is masked.
std::size_t safe_cut(std::string_view block, std::size_t latest, const TextRedactor& redacted) {
  std::size_t cut = latest;
  for (int tried = 0; tried < max_cuts_tried; ++tried, cut = line_before(block, cut)) {
    const std::size_t begin = cut - std::min(cut, cut_reach);
    const std::string_view both = block.substr(begin, cut - begin + cut_reach);
    if (redacted(both) == redacted(both.substr(0, cut - begin)) + redacted(both.substr(cut - begin))) {
      return cut;
    }
  }
  return latest;
}

/// Where to cut `block` so that no match that spans lines of plain text is split.
std::size_t cut_in_text(std::string_view block, bool more_is_coming, const TextRedactor& redacted) {
  std::size_t cut =
      more_is_coming ? line_before(block, block.size() - std::min(block.size(), cut_reach)) : block.size();
  cut = std::min({cut, open_key_line(block), open_key_line(block.substr(0, cut))});
  if (cut < block.size()) {
    cut = safe_cut(block, cut, redacted);
    cut = std::min(cut, open_key_line(block.substr(0, cut)));
  }
  return cut;
}

} // namespace

bool opens_document(std::string_view line) {
  return starts_with_bracket(line) && text::is_listed(text::trimmed(text::without_bom(line)), "{ [");
}

std::string_view indented_document(std::string_view text) {
  std::string_view rest = text;
  for (text::take_line(rest); !rest.empty();) {
    if (const std::string_view line = text::take_line(rest); starts_with_bracket(line)) {
      return text::is_one_of(line.front(), "}]") ? text.substr(0, text.size() - rest.size()) : "";
    }
  }
  return {};
}

std::size_t unfinished_bytes(std::string_view block, EntryReader& entries) {
  if (ends_in_entry(block)) {
    return 0;
  }
  const std::string_view partial = block.substr(block.rfind('\n') + 1);
  if (entries.read(partial)) {
    return 0;
  }
  block.remove_suffix(partial.size());
  // Only a private key printed raw continues on the next line. A key inside a broken entry ends with that entry.
  std::string_view key = block.substr(std::min(open_key_line(block), block.size()));
  const std::size_t key_bytes = key.size();
  const bool open = text::trimmed(text::take_line(key)).ends_with("----") && !text::contains(key, "{");
  return partial.size() + (open ? key_bytes : 0);
}

std::size_t damaged_tail_bytes(std::string_view block, EntryReader& entries, const TextRedactor& redacted) {
  const std::string_view last_line = block.substr(line_before(block, block.size()));
  return entries.read(last_line, true) ? 0 : block.size() - cut_in_text(block, true, redacted);
}

std::size_t continued_bytes(std::string_view block, const TextRedactor& redacted) {
  if (const std::size_t begin = open_document(block); begin != npos && block.size() - begin < max_document_bytes) {
    return block.size() - begin;
  }
  // A short block means that the writer has paused, and its reader should not be kept waiting.
  const bool more_is_coming = block.size() >= os::LineBlocks::default_block_bytes / 2 && !ends_in_entry(block);
  std::size_t cut = cut_in_text(block, more_is_coming, redacted);
  if (cut < block.size() && block.size() < max_document_bytes) {
    cut = std::min(cut, open_document(block.substr(0, cut)));
  }
  return block.size() - cut;
}

} // namespace annals::redact
