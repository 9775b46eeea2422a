// For libFuzzer. $FUZZ_TARGET names the target.
#include "fuzz/targets.hpp"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* const name = std::getenv("FUZZ_TARGET");
  annals::test::fuzz_targets().at(name != nullptr ? name : "")({bytes, size});
  return 0;
}
