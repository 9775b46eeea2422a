// Reading a transcript for its evidence alone.
#pragma once

#include "io/byte_source.hpp"
#include "transcript/harness.hpp"

namespace annals::transcript {

/// Adds whole lines to `evidence`, damaged ones too.
void gather_lines(std::string_view lines, io::JsonParser& parser, Evidence& evidence);

/// The evidence in the first `end` bytes. Throws Error.
Evidence evidence_in(io::ByteSource& bytes, std::uint64_t end, io::JsonParser& parser);

} // namespace annals::transcript
