// Finding a team's transcripts. It is broad on purpose: the probe and the selector narrow it.
#pragma once

#include "corpus/shelf.hpp"
#include "transcript/tasks/team.hpp"

namespace annals::stream {

/// The root and sub-agent files of the sessions that the team's configuration knows, or whose first lines name the
/// team.
corpus::Shelf shelf_of_team(const transcript::Team& team, unsigned workers);

} // namespace annals::stream
