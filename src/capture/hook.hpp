#pragma once

#include "capture/messages.hpp"

namespace annals::capture {

/// Ingests the session that a harness's hook `input` names, with its sub-agents, and those that earlier hooks had to
/// leave. If that cannot be done now, it is left for the next hook too. What it returns is also in the log.
Messages run_hook(std::string_view input, const std::filesystem::path& into, unsigned workers);

} // namespace annals::capture
