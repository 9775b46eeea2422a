// Where a stream of lines may be cut into blocks without hiding a secret or breaking a JSON document.
#pragma once

#include "redact/entry_reader.hpp"

#include <functional>

namespace annals::redact {

using TextRedactor = std::function<std::string(std::string_view)>;

/// Whether `line` is the lone bracket that opens an indented JSON document.
bool opens_document(std::string_view line);

/// The indented document that `text` starts with: through the next line that starts with a bracket. Empty if that
/// bracket is not a closing one.
std::string_view indented_document(std::string_view text);

/// How many bytes at the end of a transcript's `block` cannot be judged until more is written: a last line that
/// does not parse, or the lines of a private key. Half a secret matches no rule.
std::size_t unfinished_bytes(std::string_view block, EntryReader& entries);

/// How many bytes at the end of a transcript's `block` belong with the lines that follow it. Lines that do not parse
/// may hold a secret between them. `block` is padded.
std::size_t damaged_tail_bytes(std::string_view block, EntryReader& entries, const TextRedactor& redacted);

/// As `damaged_tail_bytes`, for a document.
std::size_t continued_bytes(std::string_view block, const TextRedactor& redacted);

} // namespace annals::redact
