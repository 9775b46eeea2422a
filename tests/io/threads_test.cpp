#include "io/sideline.hpp"
#include "support/catch.hpp"

#include <annals/error.hpp>

#include <numeric>

namespace annals::test {

TEST_CASE("a sideline runs its jobs in order") {
  std::vector<int> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> seen;
  io::Sideline sideline;
  for (const int number : expected) {
    sideline.add([&seen, number] { seen.push_back(number); });
  }
  sideline.drain();
  CHECK(seen == expected);
}

TEST_CASE("a sideline reports a failed job, and runs none after it") {
  int later = 0;
  io::Sideline sideline;
  const auto run = [&] {
    sideline.add([] { throw Error("write-failed", "full"); });
    sideline.add([&] { ++later; });
    sideline.drain();
  };
  CHECK_THROWS_AS(run(), Error);
  CHECK_THROWS_AS(sideline.drain(), Error);
  CHECK(later == 0);
}

} // namespace annals::test
