#pragma once

#include "stats/report.hpp"
#include "transcript/work/goodbuddy.hpp"

namespace annals::stats {

/// The work in one scope of a GoodBuddy database. Throws Error("usage") for an id that is unknown and no UUID.
Report work_in(const fs::path& database, const transcript::goodbuddy::Scope& scope, const Query& query);

} // namespace annals::stats
