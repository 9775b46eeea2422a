// Reading a transcript for its evidence alone.
#pragma once

#include "harness/harness.hpp"
#include "os/byte_source.hpp"

namespace annals::harness {

/// Adds one entry to `evidence`. The first entry that a format recognises decides the file's harness.
void gather(Json entry, Evidence& evidence);
/// As `gather`, for the intact entries inside a line that does not parse.
void gather_from_damaged(std::string_view line, json::Parser& parser, Evidence& evidence);

/// As Layout::identify, but also refuses a file of no harness and unfit ids.
Identity identify(const Evidence& evidence, const fs::path& path);

/// Adds whole lines to `evidence`, damaged ones too.
void gather_lines(std::string_view lines, json::Parser& parser, Evidence& evidence);

/// Reads just enough of the file at `path` to find its identity and a directory. Returns whether the whole file was
/// read. Throws Error.
bool gather_head(os::ByteSource& bytes, const fs::path& path, json::Parser& parser, Evidence& evidence,
                 Identity& identity);

/// The evidence in the first `end` bytes. Throws Error.
Evidence evidence_in(os::ByteSource& bytes, std::uint64_t end, json::Parser& parser);

} // namespace annals::harness
