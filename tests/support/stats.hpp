// What `history stats` makes of transcripts.
#pragma once

#include "support/session.hpp"

namespace annals::test {

/// "duration/requests/incomplete/active", the duration in milliseconds.
std::string tally(const Result& stats);
/// "input/output/cache read/cache write".
std::string tokens(const Result& stats);
/// "key duration/count/incomplete" for each of the groups, with " tokens" where they have any.
Strings groups(const Result& stats);
/// "id duration/incomplete" for each of the task durations.
Strings cards(const Result& stats);

/// `annals history stats ARGUMENTS --json` on the files in `logs`. It ingests them too, and checks that the store gives
/// the same, with the catalog that ingest wrote and without it.
Result stats_of(const Sandbox& box, const std::string& arguments);

} // namespace annals::test
