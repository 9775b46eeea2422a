#pragma once

#include "ingest/run.hpp"

namespace annals::recovery {

/// Masks the values that are learned by now in the store's records, or for a hook in those of its sessions. The masks
/// count for the files that this run has written, and the other records get a notice. The writer must be idle.
void sweep_for_learned_values(Sources& sources, Run& run, IngestReport& report);

} // namespace annals::recovery
