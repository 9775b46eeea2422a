#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"

#include <algorithm>
#include <set>

namespace annals::test {

TEST_CASE("every built-in rule masks exactly the secret of each sample that must match") {
  const EachChunkKind each_kind;
  Engine engine;
  std::mt19937 random(1);
  for (const RuleSamples& rule : rule_samples()) {
    INFO(rule.id);
    CHECK(!rule.match.empty());
    for (const std::string& sample : rule.match) {
      for (int round = 0; round < 10; ++round) {
        const Planted planted(sample, random);
        // In a JSON string, a mask also takes the line breaks of its secret.
        const std::string output = engine("[" + json_string(planted.text()) + "]");
        INFO(planted.text() << "\ngave " << output);
        CHECK(std::ranges::any_of(rule.kinds, [&](const std::string& kind) {
          return output ==
                 "[" + json_string(planted.before + (kind == "home-folder" ? "~" : "[" + kind + "]") + planted.after) +
                     "]";
        }));
      }
    }
  }
}

TEST_CASE("no built-in rule touches a sample that must not match") {
  Engine engine;
  std::mt19937 random(2);
  for (const RuleSamples& rule : rule_samples()) {
    INFO(rule.id);
    CHECK(!rule.spare.empty());
    for (const std::string& sample : rule.spare) {
      // At the end of a string, a token that is too short would be one that was cut.
      const std::string text = expanded(sample, random) + (rule.is_vendor ? " and so on" : "");
      CHECK(engine.redactor.text(text).text() == text);
      CHECK(engine("[" + json_string(text) + "]") == "[" + json_string(text) + "]");
    }
  }
}

TEST_CASE("there are at least 120 credential formats, and no two rules share an id") {
  std::set<std::string> ids;
  std::size_t vendors = 0;
  for (const RuleSamples& rule : rule_samples()) {
    CHECK(ids.insert(rule.id).second);
    vendors += rule.is_vendor ? 1 : 0;
  }
  CHECK(vendors >= 120);
}

TEST_CASE("ordinary code and prose stay byte for byte") {
  Engine engine({}, {.home = "/home/dev", .git = {.names = {"root"}}});
  std::mt19937 random(3);
  for (const char* sample :
       {"std::vector<int> v; a::b c; Face::add(x); x[1::2]", "version 1.2.3, 10.15.7, v1.2.3.4 and 1.2.3.4",
        "commit {hex:40} ({hex:7})", "id {uuid}", R"("integrity": "sha512-{b64:86}==")", "checksum = \"{hex:64}\"",
        "h1:{b64:43}=", "npm i pkg@1.2.3", "git clone git@github.com:o/r", "password: string", "token = getToken()",
        "curl -H \"X-Api-Key: $API_KEY\"", "API_KEY=your-api-key-here", "the dev server runs as root",
        "task-{alnum:40} disk-{alnum:40}", "args.local_rank",
        R"({"timestamp":"2026-03-01T10:00:00.000Z","requestId":"req_{alnum:24}","id":"toolu_{alnum:24}"})",
        R"({"usage":{"input_tokens":4111111111,"cache_read_input_tokens":123456789012},"ms":1772359200000})"}) {
    const std::string text = expanded(sample, random);
    CHECK(engine(text) == text);
    CHECK(engine("[" + json_string(text) + "]") == "[" + json_string(text) + "]");
  }
}

} // namespace annals::test
