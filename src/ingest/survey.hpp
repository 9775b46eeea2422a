// Finding out which thread each file is, before any is stored.
#pragma once

#include "ingest/run.hpp"
#include "transcript/evidence.hpp"

namespace annals::recovery {

/// Reads as little as gives the file an identity and a directory, and nothing of a file that the cache knows.
/// Throws Error.
void probe(Source& source, io::JsonParser& parser);

/// For each sub-agent that is a thread of its own, the session it is filed under: the one that holds it already, else
/// its highest ancestor among `sources` and the destination's records.
std::map<std::string, std::string> sessions_of_threads(const Sources& sources, Run& run);

} // namespace annals::recovery
