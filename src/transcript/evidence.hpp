// Reading a transcript for its evidence alone.
#pragma once

#include "io/byte_source.hpp"
#include "transcript/harness.hpp"

namespace annals::transcript {

/// Adds whole lines to `evidence`, damaged ones too.
void gather_lines(std::string_view lines, io::JsonParser& parser, Evidence& evidence);

/// Reads as little as gives the file at `path` an identity and a directory. Returns whether that was all of it.
/// Throws Error.
bool gather_head(io::ByteSource& bytes, const fs::path& path, io::JsonParser& parser, Evidence& evidence,
                 Identity& identity);

/// The evidence in the first `end` bytes. Throws Error.
Evidence evidence_in(io::ByteSource& bytes, std::uint64_t end, io::JsonParser& parser);

} // namespace annals::transcript
