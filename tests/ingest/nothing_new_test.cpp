#include "support/samples.hpp"
#include "support/sandbox.hpp"

namespace annals::test {
namespace {

/// Stores a session with a sub-agent and its sidecar, from files that are old enough to be cached.
void store_session(const Sandbox& box, const fs::path& cwd, const std::string& flags = "") {
  write_file(box.logs / "p/s-1.jsonl", claude({.cwd = cwd}));
  write_file(box.logs / "p/s-1/subagents/agent-a1.jsonl", claude({.cwd = cwd, .agent = "a1"}));
  write_file(box.logs / "p/s-1/subagents/agent-a1.meta.json", R"({"agentType":"Explore"})");
  box.must("sleep 0.05");
  REQUIRE(box.ingest(flags).column("captured", "status") == Strings{"stored", "stored"});
}

} // namespace

TEST_CASE("with nothing new, no record is opened") {
  const Sandbox box;
  store_session(box, box.repo);
  const Result again = box.ingest("-vv");
  CHECK(again.column("captured", "status") == Strings{"unchanged", "unchanged"});
  CHECK(again.only("attachments", "status") == "unchanged");
  CHECK_FALSE(contains(again.err, "opened"));

  box.must("touch stores/*/records/*/*.file.zst");
  CHECK(contains(box.ingest("-vv").err, "opened"));
}

TEST_CASE("a record that is gone or overwritten is stored again from an unchanged file") {
  const Sandbox box;
  store_session(box, box.repo);
  const std::string body = box.body("a1");
  const std::string record =
      box.must("annals history list --repo widget --json | jq -r '.records[] | select(.agent_id == \"a1\").path'");
  box.must(GENERATE(as<std::string>(), "rm ", "truncate -s -3 ") + shell_word(record));
  CHECK(box.ingest().column("captured", "status") == Strings{"unchanged", "stored"});
  CHECK(box.body("a1") == body);
}

TEST_CASE("with nothing new, a session is placed as it is without the cache of sources") {
  const Sandbox box;
  const fs::path worktree = box.root / "tree";
  const bool is_adopted = GENERATE(false, true);
  if (!is_adopted) {
    box.must("git -C widget worktree add -q ../tree");
  }
  store_session(box, worktree, is_adopted ? "--adopt p" : "");
  box.must("rm -rf tree");
  const Result cached = box.ingest();
  CHECK(cached.column("captured", "status") == Strings{"unchanged", "unchanged"});
  box.must("rm -r stores/cache");
  CHECK(cached.out == box.ingest().out);
}

} // namespace annals::test
