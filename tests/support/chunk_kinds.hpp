// Runs a test once with each kind of vector that the processor has.
#pragma once

#include "io/chunks/kind.hpp"
#include "support/catch.hpp"

namespace annals::test {

/// Make one at the top of a test case, before any rules are compiled.
class EachChunkKind {
public:
  EachChunkKind() {
    const int kind = GENERATE(range(0, static_cast<int>(io::widest_chunk_kind()) + 1));
    io::detail::chosen_chunk_kind = static_cast<io::ChunkKind>(kind);
  }
  EachChunkKind(const EachChunkKind&) = delete;
  EachChunkKind& operator=(const EachChunkKind&) = delete;
  ~EachChunkKind() { io::detail::chosen_chunk_kind = io::widest_chunk_kind(); }
};

} // namespace annals::test
