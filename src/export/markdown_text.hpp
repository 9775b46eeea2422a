// Putting any text into Markdown so that it stays text.
#pragma once

#include <string>

namespace annals::exporting {

/// For a heading or a list item: on one line, and with whatever might be markup as an entity.
std::string inline_text(std::string_view text);

/// In a fence that it cannot close, and followed by a blank line.
std::string fenced(std::string_view text);

/// Paragraphs if nothing in it might be markup, and otherwise `fenced`.
std::string prose(std::string_view text);

} // namespace annals::exporting
