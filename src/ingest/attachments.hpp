#pragma once

#include "ingest/run.hpp"

namespace annals::recovery {

/// Stores each sidecar and spill whose session the destination has taken. `sources` have their results, and `notes`
/// are the cache's for `found`. Gives one result for each of `found`.
std::vector<IngestReport::Attachment> ingest_attachments(const std::vector<FoundAttachment>& found,
                                                         const std::vector<Note>& notes,
                                                         const std::vector<Source>& sources, Run& run);

} // namespace annals::recovery
