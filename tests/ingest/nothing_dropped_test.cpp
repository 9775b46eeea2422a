#include "support/samples.hpp"
#include "support/sandbox.hpp"

#include <fmt/format.h>

namespace annals::test {

TEST_CASE("a .zst that holds more than its plain twin is stored, and read from the files too") {
  const Sandbox box;
  write_file(box.logs / "s-1.jsonl", numbered_lines(box, 0, 5));
  box.must("zstd -q logs/s-1.jsonl");
  write_file(box.logs / "s-1.jsonl", numbered_lines(box, 0, 2));
  CHECK((GENERATE(false, true) ? box.hook(box.repo, box.logs / "s-1.jsonl") : box.ingest()).exit == 0);
  CHECK(box.history("list --json").only("records", "lines") == "5");
  CHECK(box.ingest().column("captured", "status") == Strings(2, "unchanged"));
  CHECK(box.shell("annals history search --json --from logs 'line [0-9]'").column("matches", "offset").size() == 5);
}

TEST_CASE("twins that have diverged are both stored, and one that cannot be read is named") {
  const Sandbox box;
  write_file(box.logs / "s-1.jsonl", numbered_lines(box, 0, 1) + numbered_lines(box, 5, 6));
  box.must("zstd -q logs/s-1.jsonl");
  write_file(box.logs / "s-1.jsonl", numbered_lines(box, 0, 2));
  CHECK(box.ingest().column("captured", "status") == Strings(2, "stored"));
  write_file(box.logs / "s-1.jsonl.zst", "no zstd");
  CHECK(box.ingest().only("failed", "path") == (box.logs / "s-1.jsonl.zst").native());
}

TEST_CASE("a file that names its thread late is stored beside another file of that thread") {
  const Sandbox box;
  write_file(box.logs / "a/s-1.jsonl", claude({.cwd = box.repo}));
  write_file(box.logs / "b/s-1.jsonl",
             repeated(claude({.session = "copied", .cwd = box.repo}), 200) + claude({.cwd = box.repo}));
  for (const char* flags : {"--dry-run", ""}) {
    const Result report = box.ingest(flags);
    CHECK(report.exit == 0);
    REQUIRE(report.column("captured", "status") == Strings(2, "stored"));
    CHECK(report.column("captured", "record_id")[0] != report.column("captured", "record_id")[1]);
  }
  CHECK(box.history("list --json").column("records", "session_id") == Strings(2, "s-1"));
}

TEST_CASE("spilled text with NUL bytes is stored, redacted") {
  const Sandbox box;
  const std::string nul(1, '\0');
  write_file(box.logs / "p/s-1.jsonl", claude({.cwd = box.repo}));
  const Strings texts{repeated("row\n", 90'000) + "a" + nul + "SECRET\n" + repeated("row\n", 9),
                      "HOME=/root" + nul + "GH=SECRET" + nul + "LANG=né" + nul, repeated(nul, 500) + "SECRET"};
  for (const std::string& text : texts) {
    write_file(box.logs / "p/s-1/tool-results/a.txt", replaced(text, "SECRET", token()));
    const Result report = box.ingest("--strict");
    CHECK(report.exit == 0);
    CHECK((with_plain_masks(box.body(report.only("attachments", "record_id"))) ==
           replaced(text, "SECRET", "[github-token]")));
  }
}

TEST_CASE("a NUL parts a secret from its flag or its neighbours as a space does") {
  const Sandbox box;
  const std::string text = "mysql --password hunter2222x curl -u bob:hunter3333x DB_PASSWORD=hunter4444x LANG=C ";
  const std::string masked = box.redacted(text);
  CHECK(!contains(masked, "hunter"));
  CHECK(box.redacted(replaced(text, " ", std::string(1, '\0'))) == replaced(masked, " ", std::string(1, '\0')));
}

TEST_CASE("a spill with a stretch of wide text would hide a secret, so it is left, and --strict fails") {
  const Sandbox box;
  write_file(box.logs / "p/s-1.jsonl", claude({.cwd = box.repo}));
  const fs::path spill = box.logs / "p/s-1/tool-results/a.txt";
  write_file(spill, repeated("row\n", 1000));
  box.must(fmt::format("echo {} | iconv -t {} >> {}", token(), GENERATE("utf-16le", "utf-16be", "utf-32le"),
                       shell_word(spill)));
  CHECK(box.ingest().only("attachments", "reason") == "binary");
  CHECK(box.ingest().exit == 0);
  CHECK(box.ingest("--strict").exit == 3);
}

#if !ANNALS_SANITIZED
TEST_CASE("a line that exhausts memory fails its own file by name, and no other", "[linux][native]") {
  const Sandbox box;
  const std::string long_line =
      replaced(claude({.cwd = box.repo}), "hello", repeated(repeated(R"(in /home/kim/x \"q\"\n)", 2000), 2000));
  write_file(box.logs / "p/s-1.jsonl", (GENERATE(false, true) ? numbered_lines(box, 0, 200) : "") + long_line);
  for (const char* session : {"s-2", "s-3", "s-4"}) {
    write_file(box.logs / fmt::format("p/{}.jsonl", session), claude({.session = session, .cwd = box.repo}));
  }
  const Result report = box.shell("ulimit -v 400000; annals ingest --json --into widget logs -j 2");
  CHECK(report.exit == 3);
  CHECK(report.only("failed", "path") == (box.logs / "p/s-1.jsonl").native());
  CHECK(report.only("failed", "reason") == "out-of-memory");
  CHECK(report.column("captured", "status") == Strings(3, "stored"));
  const Result hooked =
      box.shell("ulimit -v 200000; annals capture hook --into widget", R"({"transcript_path":"logs/p/s-1.jsonl"})");
  CHECK(hooked.exit == 1);
  CHECK(contains(hooked.err, "(out-of-memory): " + (box.logs / "p/s-1.jsonl").native()));
  const Result found = box.shell("ulimit -v 400000; annals history search --json --from logs 'hello|in' -j 1");
  CHECK(found.column("matches", "session_id").size() >= 3);
  CHECK(contains(found.err, "s-1.jsonl"));
}
#endif

TEST_CASE("with few descriptors every file is stored, extended and redacted again, whatever -j says") {
  const Sandbox box;
  const std::string limited = fmt::format("ulimit -n {}; annals ", GENERATE(16, 32, 64));
  for (const char* status : {"stored", "extended"}) {
    for (int number = 0; number < 100; ++number) {
      const std::string session = fmt::format("s-{}", number);
      append_file(box.logs / (session + ".jsonl"), claude({.session = session, .cwd = box.repo, .text = status}));
    }
    CHECK(box.shell(limited + "ingest --json -j 64 --into widget logs").column("captured", "status") ==
          Strings(100, status));
  }
  box.set_rule("stored");
  CHECK(box.shell(limited + "migrate --json -j 64 --into widget --apply").column("migrated", "wrote") ==
        Strings(100, "true"));
  CHECK(box.shell(limited + "history verify -j 64 --repo widget").exit == 0);
}

} // namespace annals::test
