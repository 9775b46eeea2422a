// Finding a team's transcripts. It is broad on purpose: the probe and the selector narrow it.
#pragma once

#include "corpus/shelf.hpp"
#include "transcript/tasks/team.hpp"

namespace annals::stream {

/// Leaves the root and sub-agent transcripts of the sessions that the team's configuration knows, or whose first lines
/// name the team.
void narrow_to_team(corpus::Shelf& shelf, const transcript::Team& team, unsigned workers);

/// Those in the team's project folder.
corpus::Shelf shelf_of_team(const transcript::Team& team, unsigned workers);

} // namespace annals::stream
