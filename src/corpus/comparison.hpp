#pragma once

#include "redact/redactor.hpp"

namespace annals::corpus {

/// How a newly redacted body relates to a stored one.
enum class Relation : std::uint8_t { contained, continuation, different };

/// Compares line by line under today's rules, ignoring tags, line endings and a BOM; in a transcript also blank lines.
Relation compare(io::ByteSource& fresh, io::ByteSource& stored, redact::Input input, redact::Redactor& redactor);

} // namespace annals::corpus
