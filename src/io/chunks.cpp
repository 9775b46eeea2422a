#include "io/chunks.hpp"

#ifdef ANNALS_WIDE_CHUNKS
alignas(32) constinit const std::array<std::array<char, 32>, 128> annals::io::ascii_vectors = []() noexcept {
  std::array<std::array<char, 32>, 128> table{};
  for (std::size_t c = 0; c < table.size(); ++c) {
    for (char& byte : table[c]) {
      byte = static_cast<char>(c);
    }
  }
  return table;
}();
#endif
