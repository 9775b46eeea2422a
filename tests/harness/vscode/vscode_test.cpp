#include "harness/vscode/vscode.hpp"
#include "support/secrets.hpp"
#include "support/stats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace annals::test {
namespace {

const std::string chat_id = "0a1b2c3d-0000-4000-8000-0000000000c1";
constexpr std::int64_t chat_start = 1'772'359'200'000;

/// A finished request at `second`, with 10 and 5 tokens. `more` are members that begin with a comma.
std::string chat_request(const std::string& prompt, int second, const std::string& more = "") {
  return fmt::format(R"({{"requestId":"r{0}","timestamp":{1},"message":{{"text":{2}}},"promptTokens":10,)"
                     R"("completionTokens":5,"elapsedMs":500,"modelState":{{"value":1}}{3}}})",
                     second, chat_start + (second * std::int64_t{1000}), json_string(prompt),
                     more.empty() ? R"(,"response":[{"value":"done"}])" : more);
}

std::string chat_document(const Strings& requests, const std::string& more = "") {
  return fmt::format(
      R"({{"version":3,"responderUsername":"Copilot","sessionId":"{}","creationDate":{},"requests":[{}]{}}})", chat_id,
      chat_start, fmt::join(requests, ","), more);
}

std::string chat_log(const Strings& requests, const std::string& more = "") {
  return R"({"kind":0,"v":)" + chat_document(requests, more) + "}\n";
}

std::string pushed(const std::string& request, const std::string& cut = "") {
  return fmt::format(R"({{"kind":2,"k":["requests"],"v":[{}]{}}})", request, cut) + "\n";
}

const std::string chat_events =
    R"({"type":"session.start","id":"e0","timestamp":"2026-03-01T10:00:01Z","data":{"sessionId":")" + chat_id +
    R"(","vscodeVersion":"1.119.0"}}
{"type":"user.message","id":"e1","timestamp":"2026-03-01T10:00:01Z","data":{"content":"one"}}
{"type":"assistant.message","id":"e2","timestamp":"2026-03-01T10:00:03Z","data":{"content":"done"}}
)";

struct Editor : Sandbox {
  fs::path workspace = workspace_for("w1", "file://" + repo.native());
  fs::path log = workspace / "chatSessions" / (chat_id + ".jsonl");
  fs::path document = workspace / "chatSessions" / (chat_id + ".json");
  fs::path events = workspace / "GitHub.copilot-chat/transcripts" / (chat_id + ".jsonl");

  [[nodiscard]] fs::path workspace_for(const std::string& name, const std::string& uri) const {
    write_file(logs / name / "workspace.json", R"({"folder":)" + json_string(uri) + "}");
    return logs / name;
  }

  /// The events of the stored chat, set off by bars.
  [[nodiscard]] std::string story() const {
    return must("annals history export --repo widget --format events " + chat_id +
                R"sh( | jq -rs 'map(select(.kind != "usage") | .text + (if .failed then " FAILED" else "" end) +)sh"
                R"sh( (if .undone then " UNDONE" else "" end)) | join("|")')sh");
  }
  [[nodiscard]] std::size_t record_count() const { return history("list --json").column("records", "lines").size(); }
  [[nodiscard]] Result stats() const { return history("stats --json --project"); }
};

} // namespace

TEST_CASE("a change log's replay sets, cuts, appends and deletes") {
  std::size_t waiting = 0;
  CHECK(harness::vscode::replayed(R"({"kind":0,"v":{"a":[{"x":1},2,3],"b":{"c":true,"d":null}}}
{"kind":1,"k":["a",0,"y"],"v":"new"}
{"kind":2,"k":["a"],"i":2,"v":[4,5]}
{"kind":2,"k":["a"],"i":3}
{"kind":2,"k":["b","list"],"v":[[]]}
{"kind":3,"k":["b","c"]}
{"kind":1,"k":["a",0,"x"]}
{"kind":1,"k")",
                                  "log", waiting) == R"({"a":[{"y":"new"},2,4],"b":{"d":null,"list":[[]]}})");
  CHECK(waiting == 13);
}

TEST_CASE("a VS Code chat is one growing record through each form that its file takes") {
  const Editor box;
  write_file(box.document, chat_document({chat_request("one", 1)}));
  CHECK(box.ingest().only("captured", "via") == "session-cwd");
  write_file(box.log, chat_log({chat_request("one", 1)}) + pushed(chat_request("two", 2)));
  CHECK(box.ingest().column("captured", "status") == Strings{"unchanged", "extended"});

  write_file(box.log, chat_log({chat_request("one", 1), chat_request("two", 2)}));
  CHECK(box.ingest().column("captured", "status") == Strings(2, "unchanged"));

  const fs::path copy = box.workspace_for("w2", "file://" + box.repo.native()) / "chatSessions" / box.log.filename();
  write_file(copy, read_file(box.log) + pushed(chat_request("three", 3), R"(,"i":1)") +
                       R"({"kind":1,"k":["customTitle"],"v":"Counting"})" + "\n");
  box.ingest();
  CHECK(box.ingest().column("captured", "status") == Strings(3, "unchanged"));
  CHECK(box.history("list --json").only("records", "title") == "Counting");
  CHECK(box.story() == "one|done|two UNDONE|done UNDONE|three|done");
  CHECK(tokens(box.stats()) == "30/15/0/0");
  CHECK(tally(box.stats()) == "1500/3/0/0");
}

TEST_CASE("a VS Code request waits while it runs or its line is torn, and unsent text is never stored") {
  const Editor box;
  const std::string unsent = R"(,"inputState":{"inputText":"draft"},"pendingRequests":[{"request":"draft"}])";
  write_file(box.log,
             chat_log({chat_request("one", 1)}, unsent) +
                 pushed(replaced(chat_request("two", 2), R"("value":1)", GENERATE("\"value\":0", "\"value\":4"))));
  CHECK(box.ingest().only("captured", "held_back_bytes") != "0");
  append_file(box.log, R"({"kind":1,"k":["inputState","inputText"],"v":"draft too"})"
                       "\n"
                       R"({"kind":1,"k":["requests",1,"modelState"],"v":{"val)");
  CHECK(box.ingest().only("captured", "status") == "unchanged");
  CHECK(box.story() == "one|done");
  append_file(box.log, "ue\":1}}\n");
  CHECK(box.ingest().only("captured", "held_back_bytes") == "0");
  CHECK(box.story() == "one|done|two|done");
  CHECK(!contains(box.everything_stored(), "draft"));
}

TEST_CASE("a damaged or newer VS Code chat fails by name, and costs no other") {
  const Editor box;
  const std::string start = chat_log({chat_request("one", 1)});
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {start + "{\"kind\":1,\"k\n" + pushed("{}"), "line 2 of this log of changes is damaged"},
      {start + "{\"kind\":7,\"k\":[\"a\"]}\n", "does not know"},
      {start + pushed("{}", ",\"i\":999999999999"), "line 2"},
      {start + "{\"kind\":1,\"k\":[\"requests\",5,\"result\"],\"v\":1}\n", "line 2"},
      {pushed("{}"), "line 1"},
      {start.substr(0, 60), "no whole JSON document"},
      {replaced(start, "\"version\":3", "\"version\":4"), "version 4"},
  }));
  write_file(box.log, text);
  write_file(box.workspace / "chatSessions/other.json", replaced(chat_document({chat_request("two", 2)}), "c1", "c2"));
  const Result report = box.ingest();
  CHECK(report.only("failed", "path") == box.log);
  CHECK(contains(report.only("failed", "error"), cause));
  CHECK(report.only("captured", "harness") == "vscode");
}

TEST_CASE("redaction sees what VS Code splits: a name from its value, and a key into lines") {
  const Editor box;
  const Strings key{"-----BEGIN RSA PRIVATE" + std::string(" KEY-----"), base64(repeated(password(2), 3)),
                    base64(repeated(password(3), 3)), "-----END RSA PRIVATE" + std::string(" KEY-----")};
  const std::string as_tree = fmt::format(
      R"(,"result":{{"metadata":{{"toolCallRounds":[{{"toolCalls":[{{"id":"c","name":"read"}}]}}],"toolCallResults":)"
      R"({{"c":{{"content":[{{"value":{{"node":{{"children":[{{"text":"{}"}}]}}}}}}]}}}}}}}})",
      fmt::join(key, R"("},{"lineBreakBefore":true,"text":")"));
  const std::string as_edits = fmt::format(R"(,"response":[{{"kind":"textEditGroup","edits":[[{{"text":"{}"}}]]}}])",
                                           fmt::join(key, R"("}],[{"text":")"));
  write_file(box.log,
             chat_log({chat_request("one", 1, (GENERATE(true, false) ? as_tree : as_edits) + R"(,"env":{})")}) +
                 R"({"kind":1,"k":["requests",0,"env","DB_PASSWORD"],"v":")" + password() + "\"}\n");
  CHECK(box.ingest().only("captured", "status") == "stored");
  CHECK(contains(box.body(chat_id), "DB_PASSWORD"));
  const std::string stored = box.everything_stored();
  CHECK(!contains(stored, password()));
  CHECK(!contains(stored, key[1]));
  CHECK(!contains(stored, key[2]));
}

TEST_CASE("a VS Code chat's events count once with it, whichever is there first") {
  const Editor box;
  const bool events_first = GENERATE(true, false);
  write_file(box.events, chat_events);
  if (events_first) {
    CHECK(box.ingest().only("captured", "harness") == "vscode");
    CHECK(box.story() == "one|done");
    CHECK(box.stats().json["request_count"].count() == 1);
  }
  write_file(box.log, chat_log({chat_request("one", 1)}));
  CHECK(box.shell("annals ingest --json --into widget " + shell_word(box.events)).only("captured", "path") == box.log);
  CHECK(box.ingest().only("captured", "status") == "unchanged");
  CHECK(tally(stats_of(box, "--project")) == "500/1/0/0");
  fs::remove(box.log);
  box.ingest();
  CHECK(box.record_count() == 1);
  CHECK(box.story() == "one|done");
  CHECK(tally(box.stats()) == "500/1/0/0");
}

TEST_CASE("a VS Code chat belongs to its workspace's folder, and to none if that is remote") {
  const Editor box;
  const fs::path spaced = box.repo / "a b";
  fs::create_directory(spaced);
  const std::string host = GENERATE("file://", "vscode-remote://ssh-remote%2Bbox", "file://server");
  const std::string uri = host + box.repo.native() + "/a%20b";
  write_file(box.workspace_for("w1", uri) / "chatSessions" / box.log.filename(), chat_log({chat_request("one", 1)}));
  CHECK(box.ingest().only(host == "file://" ? "captured" : "orphans", "session_id") == chat_id);
}

TEST_CASE("a VS Code chat in a workspace of two repositories is ambiguous") {
  const Editor box;
  write_file(box.workspace / "workspace.json", R"({"workspace":"file:///x.code-workspace"})");
  write_file(box.log,
             chat_log({chat_request("one", 1,
                                    fmt::format(R"(,"result":{{"metadata":{{"cacheKey":"file://{},file://{}"}}}})",
                                                box.repo.native(), box.make_repo("gadget").native()))}));
  CHECK(box.ingest().only("skipped", "reason") == "ambiguous-owner");
}

TEST_CASE("a VS Code response without rounds is read from its parts, with its sub-agent") {
  const Editor box;
  write_file(box.log, chat_log({chat_request("one", 1,
                                             replaced(R"(,"response":[{"value":"See "},
{"kind":"inlineReference","inlineReference":{"path":"/src/oak.ts"}},{"value":":12"},
{"kind":"toolInvocationSerialized","toolCallId":"t1","toolId":"run_in_terminal","toolSpecificData":{"kind":"terminal",
"commandLine":{"original":"make"},"terminalCommandOutput":{"text":"no rule"},"terminalCommandState":{"exitCode":2}}},
{"kind":"toolInvocationSerialized","toolCallId":"t2","toolId":"runSubagent",
"toolSpecificData":{"kind":"subagent","agentName":"Explore","prompt":"look","result":"found"}},
{"kind":"toolInvocationSerialized","toolCallId":"t3","toolId":"grep","invocationMessage":"Searching",
"subAgentInvocationId":"t2"}],"result":{"errorDetails":{"message":"Quota"}})",
                                                      "\n", ""))}));
  box.ingest();
  CHECK(box.story() == "one|See oak.ts:12|make|no rule FAILED|look|found|look|Searching|found|Quota FAILED");
  CHECK(box.history("search --json -F oak.ts:12").only("matches", "role") == "assistant");
  for (const std::string& target : {chat_id + " --from logs", chat_id + " --repo widget"}) {
    CHECK(box.shell("annals stream agents --json --session " + target).only("agents", "branch") == "Explore-1");
    CHECK(contains(box.must("annals stream agent Explore-1 --session " + target), "Searching"));
  }
}

TEST_CASE("a restored VS Code chat is the document without its undone requests") {
  const Editor box;
  const std::string kept = chat_request(
      "one", 1,
      R"(,"response":[],"result":{"metadata":{"toolCallRounds":[{"toolCalls":[{"id":"c","name":"ls"}]},)"
      R"({"response":"done"}],"toolCallResults":{"c":{"content":[{"value":"oak"}]},"stray":{"content":[]}}}})");
  write_file(box.log, chat_log({kept, chat_request("two", 2)}));
  box.ingest();
  append_file(box.log, pushed(chat_request("three", 3), R"(,"i":1)"));
  box.ingest();
  const Result restored = box.history("restore --json --to out " + chat_id);
  CHECK(contains(restored.err, "Import Chat"));
  write_file(box.root / "expected", chat_document({kept, chat_request("three", 3)}));
  CHECK(box.must("jq -S . " + shell_word(restored.only("files", "path"))) == box.must("jq -S . expected"));
}

TEST_CASE("VS Code's usual places are the chats' own folders, and an unused chat is no thread") {
  const Editor box;
  const fs::path storage = box.root / "apps/VSCodium/User/workspaceStorage";
  write_file(storage / "w1/chatSessions/unused.jsonl", chat_log({}));
  write_file(storage / "w1/some.extension/log.jsonl", "{}\n");
  write_file(storage / "w2/state.vscdb", "DUMMY-MUST-NOT-BE-READ");
  ::setenv("VSCODE_APPDATA", (box.root / "apps").c_str(), 1);
  std::vector<fs::path> places = harness::vscode::harness().layout->usual_places();
  ::unsetenv("VSCODE_APPDATA");
  std::erase_if(places, [&](const fs::path& place) { return !place.native().starts_with(storage.native()); });
  REQUIRE(places == std::vector{storage / "w1/chatSessions"});
  const Result report = box.shell("annals ingest --json --into widget " + shell_word(places.front()));
  for (const char* list : {"captured", "skipped", "orphans", "failed"}) {
    CHECK(report.column(list, "path").empty());
  }
}

TEST_CASE("the tokens of a VS Code request with several rounds are a lower bound") {
  const Editor box;
  const bool has_call = GENERATE(false, true);
  const std::string rounds =
      R"(,"response":[{"value":"done"}],"result":{"metadata":{"toolCallRounds":[)"
      R"({"toolCalls":[{"id":"c1","name":"read_file","arguments":"{}"}]},{"response":"done"}]}})";
  write_file(box.document, chat_document({chat_request("one", 1, has_call ? rounds : "")}));
  box.ingest();
  CHECK(tokens(box.stats()) == "10/5/0/0");
  CHECK(box.stats().json["lower_bound"].boolean() == has_call);
}

TEST_CASE("a secret over two pieces of a VS Code reply is masked") {
  const Editor box;
  const std::string pieces = fmt::format(R"(,"response":[{{"value":"use {}"}},{{"value":"{} now"}}])",
                                         token().substr(0, 20), token().substr(20));
  write_file(box.document, chat_document({chat_request("one", 1, pieces)}));
  box.ingest();
  CHECK(contains(box.story(), "] now"));
  CHECK(!contains(box.everything_stored(), token().substr(20)));
}

TEST_CASE("a VS Code request that was left running is stored a day later") {
  const Editor box;
  write_file(box.document, chat_document({replaced(chat_request("one", 1), R"("value":1)", R"("value":0)")}));
  CHECK(box.ingest().only("captured", "held_back_bytes") != "0");
  box.must("touch -d '2 days ago' " + shell_word(box.document));
  CHECK(box.ingest().only("captured", "held_back_bytes") == "0");
  CHECK(box.story() == "one|done");
}

TEST_CASE("a torn workspace.json costs only its own chats") {
  const Editor box;
  write_file(box.document, chat_document({chat_request("one", 1)}));
  write_file(box.workspace / "workspace.json", R"({"folder":)");
  write_file(box.logs / "s-1.jsonl", numbered_lines(box, 0, 2));
  const Result report = box.ingest();
  CHECK(report.only("failed", "path") == box.document);
  CHECK(report.only("captured", "session_id") == "s-1");
}

TEST_CASE("real VS Code chats are stored when named, and in their layout", "[.corpus]") {
  const Editor box;
  const char* data = std::getenv("ANNALS_TEST_DATA");
  box.must("cp " + shell_word(data != nullptr ? data : "") + R"(/more-harnesses/corpus/vscode-copilot/*/* .
      mkdir -p logs/w1/{chatSessions,GitHub.copilot-chat/transcripts}
      cp copilot_session* logs/w1/chatSessions; cp *event_stream.jsonl logs/w1/GitHub.copilot-chat/transcripts)");
  CHECK(box.ingest().column("captured", "harness") == Strings(3, "vscode"));
  CHECK(box.stats().json["request_count"].count() == 6);
  CHECK(tokens(box.stats()) == fmt::format("{}/{}/0/0", 9723 + 9948, 33 + 40));
  CHECK(box.shell("annals ingest --json --into widget copilot_*").column("captured", "harness") ==
        Strings(3, "vscode"));
  CHECK(box.record_count() == 3);
}

} // namespace annals::test
