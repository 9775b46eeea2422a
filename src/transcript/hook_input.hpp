#pragma once

#include "io/file.hpp"
#include "io/json.hpp"

namespace annals::transcript {

/// The transcripts that a harness names when it runs a hook: the session's, and a sub-agent's. They need not exist.
std::vector<fs::path> transcripts_in_hook_input(io::Json input);

/// Whether no further hook of that session will follow.
bool ends_session(io::Json input);

} // namespace annals::transcript
