#include "transcript/twins.hpp"

#include "io/byte_source.hpp"
#include "io/lines.hpp"

#include <annals/error.hpp>

namespace annals::transcript {

bool begins_with_twin(const fs::path& whole, const fs::path& part) {
  try {
    const auto longer = io::transcript_source(io::File::open(whole));
    const auto shorter = io::transcript_source(io::File::open(part));
    std::string wanted(io::LineBlocks::default_block_bytes, '\0');
    std::string found = wanted;
    for (std::uint64_t offset = 0; !wanted.empty(); offset += wanted.size()) {
      wanted.resize(shorter->read_at(offset, wanted.data(), wanted.size()));
      found.resize(longer->read_at(offset, found.data(), wanted.size()));
      if (found != wanted) {
        return false;
      }
    }
    return true;
  } catch (const Error&) {
    return false; // Then both are read, and the one that is at fault is named.
  }
}

} // namespace annals::transcript
