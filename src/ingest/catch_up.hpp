// A session may enter a checkout after some of it is stored. Its records then get that checkout's rules too, so that
// storing it turn by turn ends as storing it at once does.
#pragma once

#include "ingest/run.hpp"

namespace annals::recovery {

/// Finds the rules of each session in `sources` that the destination has taken, for `Run::rules_of`.
void settle_session_rules(const Sources& sources, Run& run);

/// Redacts again each record of those sessions that some of their rules have not seen. The writer must be idle.
void catch_up_with_rules(Run& run, IngestReport& report);

} // namespace annals::recovery
