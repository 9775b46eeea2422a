#pragma once

#include <annals/ingest.hpp>

namespace annals::cli {

/// Orphans that one `--adopt` takes.
struct OrphanGroup {
  std::string live_folder; ///< May be empty.
  std::string name;        ///< For `--adopt`: their one project, or the deepest folder that holds them all.
  std::uint64_t transcripts = 0;
  std::uint64_t projects = 0;
};

/// By the nearest folder that still exists, the largest group first.
std::vector<OrphanGroup> orphan_groups(const std::vector<IngestReport::Orphan>& orphans);

} // namespace annals::cli
