#pragma once

#include "stream/agent/source.hpp"
#include "stream/agent/strand.hpp"

namespace annals::stream {

/// The next `limit` lines of `strands`, merged by time but each in its own order. It has one transcript open at a time,
/// and holds one page.
AgentPage page_of(const std::vector<Strand>& strands, corpus::Shelf& shelf, AgentCursor cursor, std::size_t limit);

} // namespace annals::stream
