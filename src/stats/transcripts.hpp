#pragma once

#include "corpus/shelf.hpp"
#include "stats/report.hpp"

namespace annals::stats {

/// The work in a shelf's transcripts, each request, response and call once. A shelf of one session leaves out what that
/// session copied from another. What cannot be read is added to the shelf's `unreadable`.
Report work_on(corpus::Shelf& shelf, const Query& query, unsigned workers);

} // namespace annals::stats
