// What a hook or a timed job has to tell a person about its ingest.
#pragma once

#include <annals/ingest.hpp>

namespace annals::capture {

struct Messages {
  std::vector<std::string> problems; ///< One for each session that was not stored, with what to do about it.
  std::vector<std::string> notices;
};

/// For a message that a sentence goes on from.
std::string without_full_stop(std::string_view message);

/// A hook was run for its sessions, so each that is stored nowhere is a problem.
Messages hook_messages(const IngestReport& report);

/// A job reads whole folders, so other repositories' sessions and orphans are expected, and are not named.
std::vector<std::string> job_notices(const IngestReport& report);

} // namespace annals::capture
