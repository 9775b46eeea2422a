#include "chats.hpp"

namespace annals::test {

TEST_CASE("a Cursor transcript that loses its last line at each turn is one record, and an edited turn is undone") {
  const CursorBox box;
  const fs::path file = box.transcript_in(box.repo);
  const std::string first =
      CursorBox::prompt_line("plant",
                             "<timestamp>Tuesday, Jul 21, 2026, 1:11 PM (UTC+5:30)</timestamp>\n<rules>x</rules>\n") +
      CursorBox::call_line("dig") + CursorBox::reply_line("Planted.");
  write_file(file, first + CursorBox::end_line);
  CHECK(box.ingest().only("captured", "via") == "project-slug");
  write_file(file, first + CursorBox::prompt_line("use 3") + CursorBox::reply_line("Three.") + CursorBox::end_line +
                       R"({"role":"us)");
  CHECK(box.ingest().only("captured", "held_back_bytes") == "11");
  write_file(file, "\xEF\xBB\xBF" + replaced(first + CursorBox::prompt_line("use 4") + CursorBox::reply_line("Four."),
                                             "}\n", "}\r\n\r\n"));
  CHECK(box.ingest().only("captured", "status") == "extended");
  CHECK(box.story() == "plant|dig|Planted.|use 3*|Three.*|use 4|Four.");
  CHECK(box.history("list --json").only("records", "started_at") == "2026-07-21T07:41:00.000Z");
}

TEST_CASE("a Cursor transcript's sub-agent is filed under its chat, and a damaged line is kept") {
  const CursorBox box;
  const fs::path file = box.transcript_in(box.repo);
  write_file(file, CursorBox::prompt_line("plant") +
                       CursorBox::line("assistant", R"({"type":"tool_use","name":"Task","input":{"description":"Look",)"
                                                    R"("prompt":"find a spot","subagent_type":"explore"}})"));
  write_file(file.parent_path() / "subagents/a-1.jsonl",
             CursorBox::prompt_line("find a spot") + "{\"role\":torn\n" + CursorBox::reply_line("By the wall."));
  const Result report = box.ingest();
  CHECK(report.column("captured", "session_id") == Strings{CursorBox::chat, CursorBox::chat});
  CHECK(report.column("captured", "damaged_lines") == Strings{"0", "1"});
  CHECK(contains(box.body("a-1"), "torn"));
  for (const std::string& session : {CursorBox::chat, shell_word(file)}) {
    CHECK(contains(box.must("cd widget; annals stream agent explore-1 --session " + session), "By the wall."));
  }
}

// qemu lists its own libraries' folder in place of "/", where the search for rivals begins.
TEST_CASE("a slug confirms a checkout only if no folder of another owner has it", "[native]") {
  const CursorBox box;
  const fs::path ours = box.make_repo("my-app");
  const fs::path file = box.transcript_in(ours);
  write_file(file, CursorBox::prompt_line("plant"));
  const std::string ingest = "annals ingest --json --into my-app logs ";
  CHECK(box.ingest().only("orphans", "session_id") == CursorBox::chat);
  const std::string rival = GENERATE("my/app", "my.app", "my_app");
  box.must("mkdir -p " + rival);
  const std::string project = box.shell(ingest).only("orphans", "project");
  CHECK(box.shell(ingest + "--dry-run --adopt " + project).only("captured", "via") == "adopted");
  box.must("rmdir " + rival);
  const fs::path trust = box.logs / "projects" / project / ".workspace-trusted";
  write_file(trust, R"({"workspacePath":)" + json_string((box.root / rival).native()) + "}");
  CHECK(box.shell(ingest).only("orphans", "session_id") == CursorBox::chat);
  fs::remove(trust);
  CHECK(box.shell(ingest).only("captured", "via") == "project-slug");
}

TEST_CASE("a slug of a folder inside a checkout counts only with the directory stated beside it") {
  const CursorBox box;
  fs::create_directory(box.repo / "web");
  const fs::path file = box.transcript_in(box.repo / "web");
  write_file(file, CursorBox::prompt_line("plant"));
  const std::string project = box.ingest().only("orphans", "project");
  write_file(box.logs / "projects" / project / ".workspace-trusted",
             R"({"workspacePath":)" + json_string((box.repo / "web").native()) + "}");
  CHECK(box.ingest().only("captured", "via") == "project-slug");
}

TEST_CASE("Cursor's login and its chats' keys reach neither the store nor any output") {
  const CursorBox box;
  const Strings secrets{"DUMMY-MUST-NOT-BE-READ", "plain words as a blob key", "plain words as a summary key",
                        "nested"};
  box.put("cursorAuth/accessToken", secrets[0], "ItemTable");
  box.put_chat({CursorBox::asked("plant"), CursorBox::ran("dump", "it has " + secrets[1]),
                CursorBox::said("Done.") + R"(,"draft":{"blobEncryptionKey":"nested"})"},
               box.here() + fmt::format(R"("blobEncryptionKey":"{}","speculativeSummarizationEncryptionKey":"{}",)",
                                        secrets[1], secrets[2]));
  std::string seen = box.ingest().out;
  const std::string raw = shell_word(box.database / CursorBox::chat);
  seen += box.everything_stored() + box.history("show --all --json " + raw).out + box.history("export " + raw).out;
  CHECK(box.story() == "plant|dump|it has [key removed]|Done.");
  for (const std::string& secret : secrets) {
    CHECK(!contains(seen, secret));
  }
  CHECK(!contains(seen, "EncryptionKey"));
}

TEST_CASE("a Cursor bubble that is generating waits, and one that loses its header is undone") {
  const CursorBox box;
  box.put_chat({CursorBox::asked("plant"), CursorBox::said("Plan")}, box.here() + R"("generatingBubbleIds":["b1"],)");
  CHECK(box.ingest().only("captured", "held_back_bytes") != "0");
  CHECK(box.story() == "plant");
  const Strings bubbles{CursorBox::asked("plant"), CursorBox::said("Planted."), CursorBox::asked("water"),
                        CursorBox::said("Watered.")};
  box.put_chat(bubbles, box.here());
  box.ingest();
  box.put_chat({bubbles[0], bubbles[1]}, box.here() + R"("name":"Gardening",)");
  box.ingest();
  for (const std::string& target : {CursorBox::chat, (box.database / CursorBox::chat).native()}) {
    CHECK(box.story(target) == "plant|Planted.|water*|Watered.*");
  }
  CHECK(box.history("list --json").only("records", "title") == "Gardening");
}

TEST_CASE("a Cursor chat's directory comes from its header or its workspace, and its sub-agents follow it") {
  const CursorBox box;
  const fs::path other = box.make_repo("my app");
  box.put_chat({CursorBox::asked("plant")}, R"("subagentComposerIds":["a-1"],)");
  box.put_chat({CursorBox::asked("look"), CursorBox::ran("ls", "a \"quoted\" oak")}, "", "a-1");
  const std::string ingest = "annals ingest --json --into 'my app' logs";
  CHECK(box.shell(ingest).column("orphans", "session_id") == Strings{CursorBox::chat, CursorBox::chat});
  const fs::path workspace = box.logs / "Cursor/User/workspaceStorage/w1";
  write_file(workspace / "workspace.json", R"({"folder":"file://)" + replaced(other, " ", "%20") + "\"}");
  if (GENERATE(false, true)) {
    change_database(box.database, "CREATE TABLE composerHeaders (composerId, workspaceId, isSubagent, value);"
                                  "INSERT INTO composerHeaders VALUES ('" +
                                      CursorBox::chat + "', 'w1', 0, '{}')");
  } else {
    write_database(workspace / "state.vscdb", R"(CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES )"
                                              R"(('composer.composerData', '{"allComposers":[{"composerId":")" +
                                                  CursorBox::chat + "\"}]}')");
  }
  CHECK(box.shell(ingest).column("captured", "agent_id") == Strings{"null", "a-1"});
  CHECK(box.shell(R"(annals history search --json --repo 'my app' -F '"quoted" oak')").only("matches", "role") ==
        "tool");
}

TEST_CASE("a Cursor search's result reads as what was found") {
  const CursorBox box;
  const std::string result = R"({"success":{"pattern":"oak","matches":[{"file":"a.txt","content":"an oak"}]}})";
  box.put_chat({R"("type":2,"toolFormerData":{"name":"grep","rawArgs":"{\"pattern\":\"oak\"}","result":)" +
                json_string(result) + "}"},
               box.here());
  box.ingest();
  CHECK(box.story() == "oak|a.txt\nan oak");
}

TEST_CASE("other editors' databases are passed over, and what Cursor keeps in an unknown form is reported") {
  const CursorBox box;
  box.put_chat({CursorBox::asked("plant")}, box.here());
  box.put("bubbleId:deleted:b0", "{}");
  change_database(box.database, "INSERT INTO cursorDiskKV VALUES ('composerData:deleted', NULL)");
  box.put("bubbleId:newer:b0", "{}");
  box.put("composerData:newer", R"({"_v":99,"turns":[]})");
  box.put("composerData:draft", R"({"_v":16,"fullConversationHeadersOnly":[]})");
  write_file(box.logs / "Code/User/globalStorage/state.vscdb", "damaged");
  write_file(box.logs / "Cursor/User/workspaceStorage/w1/state.vscdb", "damaged");
  write_database(box.logs / "backup/state.vscdb", "CREATE TABLE ItemTable (key, value)");
  write_database(box.logs / "chats" / std::string(32, 'a') / CursorBox::chat / "store.db",
                 "CREATE TABLE blobs (id, data)");
  const Result report = box.ingest();
  CHECK(report.only("captured", "session_id") == CursorBox::chat);
  CHECK(report.only("failed", "path") == (box.database / "newer").native());
  CHECK(contains(report.only("skipped", "detail"), "store.db of Cursor's CLI"));
}

} // namespace annals::test
