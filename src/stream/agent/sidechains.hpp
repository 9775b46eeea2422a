// The sub-agents that lie inside their parent's transcript, interleaved with it and with each other.
#pragma once

#include "corpus/notes.hpp"

namespace annals::stream {

struct Sidechain {
  std::string id;
  std::string type;                 ///< If its own lines tell.
  transcript::Gist gist;            ///< Its opening and its spawns.
  std::vector<std::uint64_t> lines; ///< Counted from 0.
};

/// Those in one thread of `shelf`. A line whose parent is lost goes to the sub-agent that wrote last.
std::vector<Sidechain> sidechains_in(corpus::Shelf& shelf, std::size_t thread);

} // namespace annals::stream
