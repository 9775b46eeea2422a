#pragma once

#include "io/byte_source.hpp"
#include "transcript/event.hpp"

#include <annals/history.hpp>

namespace annals::history {

/// Output that a harness kept apart from `target`: from the store for a record, and from beside it for a file. Null if
/// it is not there. The path that a transcript gives is never opened, and a link is never followed.
std::unique_ptr<io::ByteSource> open_spill(const Target& target, const transcript::Spill& spill);

} // namespace annals::history
