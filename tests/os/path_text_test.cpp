#include "os/path_text.hpp"

#include "support/sandbox.hpp"

#include <array>
#include <random>

namespace annals::test {

TEST_CASE("the parts of a path's text are those that fs::path gives") {
  constexpr std::array pieces{"/", "/", "a", "b.c", ".", "..", ".zst"};
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto left = random() % 7; left > 0; --left) {
      text += pieces.at(random() % pieces.size());
    }
    const fs::path path = text;
    INFO(text);
    REQUIRE(os::name_of(text) == path.filename().native());
    REQUIRE(fs::path(os::folder_of(text)) == path.parent_path());
    REQUIRE(text.substr(os::without_extension(text).size()) == path.extension().native());
  }
}

} // namespace annals::test
