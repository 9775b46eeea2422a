#include "fuzz/targets.hpp"
#include "support/samples.hpp"
#include "support/sandbox.hpp"

namespace annals::test {

TEST_CASE("each parser keeps its promises for the fixtures, and for mutations of them") {
  Strings seeds{abcd({.root_commit = std::string(40, 'a')}, claude({.text = token()}))};
  for (const auto& [path, bytes] : files_below(ANNALS_SOURCE_DIR "/tests/fixtures")) {
    seeds.push_back(bytes.substr(0, 3000));
  }
  std::mt19937 random(1);
  for (const auto& target : fuzz_targets()) {
    if (text::is_listed(target.first, "rows documents requests queries indexes")) {
      continue;
    }
    for (std::size_t round = 0; round < 20 * seeds.size(); ++round) {
      std::string input = seeds[round % seeds.size()];
      for (std::size_t changes = round / seeds.size() % 5; changes > 0; --changes) {
        const std::string& other = seeds[random() % seeds.size()];
        const std::string piece = other.substr(random() % other.size(), 12);
        const std::size_t at = random() % input.size();
        input.replace(at, random() % 12, piece);
      }
      input.insert(0, text::is_listed(target.first, "abcd events entries") ? 0 : 1, static_cast<char>(random()));
      INFO(target.first << ", round " << round);
      REQUIRE_NOTHROW(target.second(input));
    }
  }
}

TEST_CASE("sources, the MCP server and the indexes keep their promises for edits of their samples") {
  const std::string name = GENERATE("rows", "documents", "requests", "queries", "indexes");
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 150; ++round) {
    std::string input(1, static_cast<char>(round));
    std::generate_n(std::back_inserter(input), round < 10 ? 0 : random() % 60,
                    [&] { return static_cast<char>(random()); });
    INFO(name << ", round " << round << ": " << text::to_hex(input));
    REQUIRE_NOTHROW(fuzz_targets().at(name)(input));
  }
}

TEST_CASE("a damaged line that ends as an entry does is no place to part a key") {
  std::mt19937 random(1);
  const std::string key = expanded("-----BEGIN PRIVATE{} KEY-----\n{alnum:64}}\n{alnum:64}\n{alnum:64}", random);
  for (char block_bytes = 1; block_bytes < 100; ++block_bytes) {
    REQUIRE_NOTHROW(fuzz_targets().at("redactor")(block_bytes + key));
  }
}

TEST_CASE("a position without numbers does not run into the next of an agent's cursor") {
  CHECK_NOTHROW(fuzz_targets().at("cursors")("1_a_b.1.2\n"));
}

} // namespace annals::test
