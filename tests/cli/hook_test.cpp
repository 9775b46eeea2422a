#include "support/session.hpp"

#include <fmt/format.h>

namespace annals::test {
namespace {

std::string input_for(const fs::path& transcript, const std::string& more = "") {
  return fmt::format(R"({{"session_id":"x","hook_event_name":"Stop","transcript_path":{}{}}})",
                     json_string(transcript.native()), more);
}

Strings threads_in(const Sandbox& box) {
  const Result listing = box.history("list --json");
  Strings threads = listing.column("records", "session_id");
  for (std::size_t at = 0; at < threads.size(); ++at) {
    threads[at] += " " + listing.column("records", "agent_id")[at];
  }
  std::ranges::sort(threads);
  return threads;
}

Result hook(const Sandbox& box, const std::string& input, const std::string& before = "") {
  Result result = box.shell(before + " annals capture hook --into widget", input);
  CHECK(result.out.empty());
  return result;
}

} // namespace

TEST_CASE("a hook takes its session with sub-agents and attachments, redacted, and no other") {
  const Sandbox box;
  const fs::path project = box.logs / "-p";
  write_file(project / "s-1.jsonl", claude({.cwd = box.repo, .text = token()}));
  write_file(project / "s-1/subagents/agent-a.jsonl", claude({.cwd = box.repo, .agent = "a"}));
  write_file(project / "s-1/subagents/agent-a.meta.json", "{}");
  write_file(project / "s-1/tool-results/big.txt", "output");
  write_file(project / "agent-flat.jsonl", claude({.cwd = box.repo, .agent = "flat"}));
  write_file(project / "s-2.jsonl", claude({.session = "s-2", .cwd = box.repo}));
  const std::string input = input_for(project / "s-1.jsonl", R"(,"agent_transcript_path":"/gone/agent-z.jsonl")");
  const Result first = hook(box, input);
  CHECK(first.exit == 0);
  CHECK(first.err.empty());
  CHECK(threads_in(box) == Strings{"s-1 a", "s-1 flat", "s-1 null"});
  CHECK(box.history("list --json").column("attachments", "kind").size() == 2);
  CHECK(!contains(box.everything_stored(), token()));

  append_file(project / "s-1.jsonl", claude({.cwd = box.repo, .text = "later"}));
  CHECK(hook(box, "\xEF\xBB\xBF" + input + "\r\n").exit == 0);
  CHECK(contains(box.body("s-1"), "later"));
}

TEST_CASE("a hook finds a Codex thread's children on later days") {
  const Sandbox box;
  write_file(box.logs / "2026/03/01/rollout-t1.jsonl", codex({.thread = "t1", .cwd = box.repo}));
  write_file(box.logs / "2026/03/02/rollout-t2.jsonl", codex({.thread = "t2", .cwd = box.repo, .parent = "t1"}));
  write_file(box.logs / "2026/03/02/rollout-t3.jsonl", codex({.thread = "t3", .cwd = box.repo}));
  CHECK(hook(box, input_for(box.logs / "2026/03/01/rollout-t1.jsonl")).exit == 0);
  CHECK(threads_in(box) == Strings{"t1 null", "t1 t2"});
}

TEST_CASE("a hook obeys ownership, and without a transcript does nothing") {
  const Sandbox box;
  for (const std::string& input :
       {std::string(R"({"transcript_path":null})"), std::string("{}"), input_for("/gone.jsonl")}) {
    const Result result = hook(box, input);
    CHECK(result.exit == 0);
    CHECK(result.err.empty());
  }
  CHECK(!fs::exists(box.stores));
  write_file(box.logs / "s-1.jsonl", claude({.cwd = box.make_repo("gadget")}));
  const Result foreign = hook(box, input_for(box.logs / "s-1.jsonl"));
  CHECK(foreign.exit == 0);
  CHECK(contains(foreign.err, "owned-elsewhere"));
  CHECK(threads_in(box).empty());
}

TEST_CASE("a hook that goes wrong exits 1, and prints nothing on stdout") {
  const Sandbox box;
  for (const char* arguments : {"capture hook", "capture hook --into widget --wrong", "--json capture hook --into logs",
                                "-j 0 capture hook --into widget", "capture --wrong hook", "--color capture hook",
                                "--wrong x capture hook", "capture hook --into ''"}) {
    INFO(arguments);
    const Result result = box.shell(std::string("annals ") + arguments, "{}");
    CHECK(result.exit == 1);
    CHECK(result.out.empty());
    CHECK(!result.err.empty());
  }
  CHECK(hook(box, "not json").exit == 1);
  CHECK(hook(box, "").exit == 1);
  write_file(box.logs / "s-1.jsonl", "\xFF\xFE{");
  CHECK(hook(box, input_for(box.logs / "s-1.jsonl")).exit == 1);
}

TEST_CASE("a hook leaves a busy store, and the next one makes up for it even from another session") {
  const Sandbox box;
  box.ingest();
  for (const char* session : {"s-1", "s-2"}) {
    write_file(box.logs / (session + std::string(".jsonl")), claude({.session = session, .cwd = box.repo}));
  }
  const Result busy = hook(box, input_for(box.logs / "s-1.jsonl"), "flock stores/" + box.key_of(box.repo));
  CHECK(busy.exit == 0);
  CHECK(contains(busy.err, "busy"));
  box.must("git -C widget worktree add -q ../linked; echo {} | annals capture hook --into linked");
  CHECK(threads_in(box).empty()); // Another checkout may have other rules.
  CHECK(hook(box, input_for(box.logs / "s-2.jsonl")).exit == 0);
  CHECK(threads_in(box) == Strings{"s-1 null", "s-2 null"});
  CHECK(box.must("find stores/cache/left-* -type f").empty());
}

TEST_CASE("installed hooks run from a shell, whatever the repository's path") {
  const Sandbox box;
  const auto [harness, file, events] = GENERATE(table<std::string, std::string, std::string>(
      {{"claude-code", ".claude/settings.local.json", "SessionEnd Stop SubagentStop"},
       {"codex", ".codex/hooks.json", "SessionEnd Stop SubagentStop"},
       {"gemini", ".gemini/settings.json", "AfterAgent SessionEnd"}}));
  const fs::path repo = box.root / "it's \"$HOME\" `touch pwned` é\\%;";
  fs::rename(box.repo, repo);
  const std::string settings = shell_word(repo / file);
  const std::string install = "annals capture install " + harness + " --into " + shell_word(repo);
  CHECK(contains(box.must(install), "approve") == (harness == "codex"));
  box.must(install);
  CHECK(box.must("jq -r '.hooks | keys | join(\" \")' " + settings) == events);
  CHECK(box.must("jq '[.hooks[] | length] | max' " + settings) == "1");
  const std::string command = box.must("jq -r '.hooks.SessionEnd[0].hooks[0].command' " + settings);
  CHECK(!contains(command, "$HOME"));

  write_file(box.logs / "s-1.jsonl", claude({.cwd = repo}));
  CHECK(box.shell("sh -c " + shell_word(command), input_for(box.logs / "s-1.jsonl")).exit == 0);
  CHECK(contains(box.must("annals history list --repo " + shell_word(repo)), "s-1"));
  CHECK(!fs::exists(box.root / "pwned"));
  box.must(install + " --remove");
  CHECK(read_file(repo / file) == "{}\n");
}

TEST_CASE("installing keeps every other byte of the settings, is idempotent, and is undone by --remove") {
  const Sandbox box;
  const std::string theirs = R"({"matcher": "", "hooks": [{"type": "command", "command": "say \"done\" ]}"}]})";
  const Strings forms{R"({"n":12345678901234567890123,"x":1.10,"s":"\u00e9\ud83d"})",
                      "\xEF\xBB\xBF{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t" + theirs +
                          "\r\n\t\t]\r\n\t},\r\n\t\"z\": []\r\n}\r\n",
                      "{\n    \"permissions\": {\"hooks\": 1},\n    \"hooks\" : { \"PreToolUse\": [" + theirs +
                          "] }\n}"};
  const std::string& before = forms.at(GENERATE(0U, 1U, 2U));
  const fs::path file = box.repo / ".claude/settings.local.json";
  write_file(file, before);
  fs::permissions(file, fs::perms(0640));
  const std::string install = "annals capture install claude-code --json --into widget";
  CHECK(box.shell(install).json["added"].strings() == Strings{"Stop", "SubagentStop", "SessionEnd"});
  const std::string after = read_file(file);
  io::JsonParser parser;
  CHECK(parser.parse(after)["hooks"]["SessionEnd"].items().size() == 1);
  CHECK(fs::status(file).permissions() == fs::perms(0640));
  CHECK(box.shell(install).json["unchanged"].strings().size() == 3);
  CHECK(read_file(file) == after);
  CHECK(box.shell(install + " --remove").json["removed"].strings().size() == 3);
  CHECK(read_file(file) == before);
}

TEST_CASE("installing replaces a hook whose paths have moved, and leaves one into another repository") {
  const Sandbox box;
  const Strings others{"annals capture hook --into " + box.make_repo("widget/vendor").string(),
                       "annals capture hook --into ~/other", "other capture hook --into /gone"};
  const std::string& other = others.at(GENERATE(0U, 1U, 2U));
  const fs::path file = box.repo / ".codex/hooks.json";
  write_file(file,
             R"({"hooks":{"Stop":[{"hooks":[{"command":"/old/annals capture hook --into '/old place'"},{"command":")" +
                 other + R"("}]}]}})");
  CHECK(box.shell("annals capture install codex --json --into widget").json["removed"].strings() == Strings{"Stop"});
  CHECK(!contains(read_file(file), "/old"));
  CHECK(contains(read_file(file), other));
}

TEST_CASE("settings that cannot be understood are refused and left") {
  const Sandbox box;
  const fs::path file = box.repo / ".gemini/settings.json";
  const std::string install = "annals capture install gemini --into widget";
  for (const char* text : {"{\"a\":", "[]", "{} // note", R"({"hooks":[]})", R"({"hooks":{"SessionEnd":{}}})"}) {
    INFO(text);
    write_file(file, text);
    const Result result = box.shell(install);
    CHECK(result.exit == 1);
    CHECK(contains(result.err, "settings.json"));
    CHECK(read_file(file) == text);
  }
  box.must("rm -r widget/.gemini; ln -s ../logs widget/.gemini");
  CHECK(box.shell(install).exit == 1);
  CHECK(fs::is_empty(box.logs));
  CHECK(box.shell("annals capture install pi --into widget").exit == 2);
  CHECK(box.shell("annals capture install codex --into widget --remove").exit == 0);
  CHECK(!fs::exists(box.repo / ".codex"));
}

} // namespace annals::test
