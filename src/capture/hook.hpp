#pragma once

#include <annals/ingest.hpp>

#include <optional>

namespace annals::capture {

/// Ingests the session that a harness's hook `input` names, with its sub-agents, and those that earlier hooks had to
/// leave. Nothing if the store stayed busy; then it is left for the next hook too. Throws Error.
std::optional<IngestReport> run_hook(std::string_view input, const std::filesystem::path& into, unsigned workers);

} // namespace annals::capture
