// Through the public headers alone.
#include "support/samples.hpp"
#include "support/sandbox.hpp"

#include <annals/history.hpp>
#include <annals/ingest.hpp>

#include <algorithm>

namespace annals::test {

TEST_CASE("ingesting a file cut anywhere, then whole, gives the body of ingesting it once") {
  const Sandbox box;
  std::mt19937 random(1);
  const std::string key =
      expanded("-----BEGIN PRIV{}ATE KEY-----\n{b64:64}\n{b64:64}\n-----END PRIV{}ATE KEY-----\n", random);
  const std::string tail = R"({"a":")" + token() + "\"}\r\n\n" + R"({"b":"é"}{"c":")" + token(2) + "\"}\n" + key +
                           R"({"cut":")" + token(3) + "\n{}\n";
  // Each cut is a session of its own, so that one run takes them all.
  const auto ingest_all = [&](bool cut) {
    for (std::size_t size = 0; size <= tail.size(); ++size) {
      const std::string session = "s-" + std::to_string(size);
      write_file(box.logs / (session + ".jsonl"),
                 claude({session, box.repo}) + tail.substr(0, cut ? size : tail.size()));
    }
    return ingest({.into = box.repo, .sources = {box.logs}, .home = box.stores});
  };
  const StoreChoice store{.repo = box.repo, .home = box.stores};
  const auto tail_of = [&](const std::string& session) {
    std::string text;
    read_body(find_target(store, session), [&](std::string_view piece) { text += piece; });
    return text.substr(text.find('\n') + 1);
  };

  ingest_all(true);
  const std::string once = tail_of("s-" + std::to_string(tail.size()));
  CHECK(with_plain_masks(once) == "{\"a\":\"[github-token]\"}\r\n\n{\"b\":\"é\"}{\"c\":\"[github-token]\"}\n[private-"
                                  "key]\n\n\n\n{\"cut\":\"[github-token]\n{}\n");
  for (const IngestReport::Captured& file : ingest_all(false).captured) {
    INFO(file.session_id);
    REQUIRE(tail_of(file.session_id) == once);
  }
  CHECK(list_records(store).records.size() == tail.size() + 1);
}

TEST_CASE("progress rises to the size of the sources") {
  const Sandbox box;
  const std::string text = repeated(claude({.cwd = box.repo}), 5000);
  write_file(box.logs / "s-1.jsonl", text);
  std::vector<std::uint64_t> steps;
  ingest({.into = box.repo,
          .sources = {box.logs},
          .home = box.stores,
          .on_progress = [&](std::uint64_t done, std::uint64_t total) {
            CHECK(total == text.size());
            steps.push_back(done);
          }});
  REQUIRE(steps.size() > 2);
  CHECK(std::ranges::is_sorted(steps));
  CHECK(steps.back() == text.size());
}

} // namespace annals::test
