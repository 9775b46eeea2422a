#pragma once

#include "corpus/shelf.hpp"
#include "stats/originals.hpp"
#include "stats/report.hpp"

namespace annals::stats {

/// The ledgers of a shelf's transcripts, in the order of their claims to what several have: a resume's copy outlasts
/// its original. With `in_summary`, a ledger may be its summary. Tells `report` what they lack.
std::vector<Account> accounts_of(corpus::Shelf& shelf, const Query& query, bool in_summary, unsigned workers,
                                 Report& report);

} // namespace annals::stats
