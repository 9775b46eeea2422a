#include "support/samples.hpp"
#include "support/sandbox.hpp"

namespace annals::test {
namespace {

/// What `command` prints in the repository, on a terminal of `columns`.
std::string on_terminal(const Sandbox& box, const std::string& command, int columns = 80) {
  const std::string script = fmt::format("stty cols {}; {}", columns, command);
  return replaced(box.shell("cd widget; NO_COLOR=1 script -qec " + shell_word(script) + " /dev/null").out, "\r", "");
}

std::size_t widest_line(std::string_view lines) {
  std::size_t widest = 0;
  for (const std::string_view line : text::split(lines, '\n')) {
    widest = std::max(widest,
                      line.size() - static_cast<std::size_t>(std::ranges::count_if(line, text::continues_character)));
  }
  return widest;
}

void put_session(const Sandbox& box, const std::string& id, const std::string& prompt,
                 const std::string& time = "2025-03-01T10:00:00Z") {
  write_file(box.logs / (id + ".jsonl"), claude({id, box.repo, prompt, "", time}));
}

} // namespace

TEST_CASE("tables and matches fit the terminal, and a plain pipe gets them whole", "[linux]") {
  const Sandbox box;
  const std::string id = "5d1c0de0-7a3b-4c58-9e21-0b6f4a8d2c11";
  put_session(box, id,
              repeated("ünder ", 15) + "needle " + repeated("over ", 20) +
                  " GITHUB_TOKEN_OF_THE_RELEASE_JOB=" + token());
  box.ingest();
  for (const int columns : {60, 80, 140}) {
    for (const std::string verb :
         {"list --all-repos", "list --session last", "secrets --all-repos", "search -c needle", "search needle"}) {
      const std::string shown = on_terminal(box, "annals history " + verb, columns);
      CAPTURE(verb, columns, shown);
      CHECK(widest_line(shown.substr(0, shown.find("    annals history show"))) <= static_cast<std::size_t>(columns));
      CHECK(contains(shown, verb.starts_with("secrets") ? "github-token" : "5d1c0de0 "));
    }
  }
  CHECK(contains(on_terminal(box, "annals history search needle", 60), "needle"));
  CHECK(widest_line(on_terminal(box, "annals history search --help; annals history stats")) <= 80);
  CHECK(contains(box.history("list").out, "2025-03-01 10:00  " + id));
  CHECK(widest_line(box.must("COLUMNS=70 annals history list")) == 70);
}

TEST_CASE("each short id names its session alone, however much of it the ids share", "[linux]") {
  const Sandbox box;
  const Strings ids{"019a2c00-1111-7000-8000-000000000001",
                    "019a2c00-1112-7000-8000-000000000001",
                    "019a2c00-1112-7000-8000-000000000002",
                    "ses_3f1a9c0d2ffeAbCdEfGhIjKlMn",
                    "ses_3f1a9c0d2ffeaBXyZfGhIjKlMn",
                    "20260805_1-3fa9c2d1",
                    "20260805_10-77b0c2d1",
                    "20260806_12-77b0c2d1"};
  for (const std::string& id : ids) {
    put_session(box, id, "of " + id);
  }
  box.ingest();
  const std::string table = on_terminal(box, "annals history list", 140);
  const std::vector<std::string_view> rows = text::split(text::after(table, "\n"), '\n');
  REQUIRE(rows.size() == ids.size());
  for (const std::string_view row : rows) {
    const std::string shown(text::before(text::after(row, "  "), " "));
    CHECK(box.body(shown) == box.body(std::string(text::after(row, "  of "))));
  }
  CHECK(contains(table, " 019a2c00-1111 "));
  CHECK(contains(table, " 20260806_12 "));
  CHECK(box.history("show 20260806_1").exit == 4);
}

TEST_CASE("a terminal's output goes through the pager, and the exit status stays", "[linux]") {
  const Sandbox box;
  put_session(box, "s-1", "apples");
  box.ingest();
  const std::string pager = R"(export PAGER='sed "s/^/$LESS: /"'; )";
  CHECK(on_terminal(box, pager + "annals history list").starts_with("FRX: ENDED"));
  CHECK(on_terminal(box, pager + "LESS=S annals history search absent") == "S: annals: no matches\n");
  for (const std::string unpaged : {"annals history list --no-pager", "annals --no-pager history list",
                                    "annals history list | cat", "ANNALS_PAGER= annals history list"}) {
    CHECK(on_terminal(box, pager + unpaged).starts_with("ENDED"));
  }
  CHECK(on_terminal(box, pager + "annals history show s-9; echo $?").ends_with("\n4\n"));
  CHECK(on_terminal(box, pager + "annals history show s-9").starts_with("annals: "));
  for (const std::string missing : {"no-such-pager", "'no-such-pager -R'", "/etc/passwd"}) {
    CHECK(contains(on_terminal(box, "PAGER=" + missing + " annals history list"), "apples"));
  }
  CHECK(on_terminal(box, "program=$(command -v annals); TERM=xterm PATH=/nowhere $program history list")
            .starts_with("ENDED"));
  CHECK(on_terminal(box, "PAGER=true annals history list; echo $?") == "0\n");
}

TEST_CASE("text and typed times are local, and JSON's stay UTC") {
  const Sandbox box;
  put_session(box, "s-1", "apples", "2025-09-02T02:00:00Z");
  box.ingest();
  const auto west = [&](const std::string& arguments) { return box.shell("TZ=PST8 annals history " + arguments); };
  CHECK(contains(west("list").out, "2025-09-01 18:00"));
  CHECK(contains(west("search apples").out, "2025-09-01 18:00"));
  CHECK(contains(west("show s-1").out, "── 2025-09-01 PST ──\n18:00:00 user"));
  CHECK(west("list --json --until 2025-09-01").only("records", "ended_at") == "2025-09-02T02:00:00.000Z");
  CHECK(west("list --json --since 2025-09-02").column("records", "path").empty());
  CHECK(west("list --since today --until yesterday").exit == 2);
}

TEST_CASE("a near miss of a verb or an option gets a suggestion") {
  const Sandbox box;
  for (const auto& [typed, meant] : {std::pair{"search retry", "annals history search"},
                                     {"history serach x", "annals history search"},
                                     {"histroy list", "annals history"},
                                     {"grep x", "annals history search"},
                                     {"history agents", "annals stream agents"},
                                     {"help", "annals --help"},
                                     {"history list --sinse=7d", "--since"},
                                     {"history list --all", "--all-repos"}}) {
    const Result result = box.shell(std::string("annals ") + typed);
    CAPTURE(typed, result.err);
    CHECK(result.exit == 2);
    CHECK(contains(result.err, fmt::format("did you mean `{}`?", meant)));
  }
  CHECK(!contains(box.shell("annals frobnicate").err, "did you mean"));
  CHECK(!contains(box.shell("annals history list shoe").err, "did you mean"));
}

} // namespace annals::test
