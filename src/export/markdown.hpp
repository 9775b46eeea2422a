#pragma once

#include "stream/agent/source.hpp"

namespace annals::exporting {

/// Writes a session as one document, piece by piece, each sub-agent after the call that started it. Its sub-agents'
/// parts are held in memory. Tells the source's shelf of what it could not read.
void write_markdown(stream::AgentSource& session, const std::function<void(std::string_view)>& write);

} // namespace annals::exporting
