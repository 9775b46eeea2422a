// The sub-agents that lie inside their parent's transcript, interleaved with it and with each other.
#pragma once

#include "stream/agent/family.hpp"

namespace annals::stream {

struct Sidechains {
  std::vector<Child> children;
  std::vector<transcript::Spawns> spawns; ///< Each child's own.
  /// The index of the child that each line is of, by the line's number from 0.
  std::map<std::uint64_t, std::size_t> lines;

  /// A line that is damaged, or whose parent is lost, goes to the sub-agent that wrote last. Throws Error.
  static Sidechains in(io::ByteSource& text);
};

} // namespace annals::stream
