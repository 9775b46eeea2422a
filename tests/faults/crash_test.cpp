// Whatever befalls a run: what it reported is there, every record is as before or as an undisturbed run leaves it, and
// running again ends where an undisturbed run does.
#include "faults/disk.hpp"
#include "redact/mask.hpp"
#include "store/store.hpp"
#include "support/samples.hpp"

#include <fmt/format.h>

#include <chrono>

namespace annals::test {
namespace {

constexpr const char* ingest = "ingest --into widget logs";

std::string thread_text(const Sandbox& box, unsigned session, unsigned lines) {
  return replaced(numbered_lines(box, 0, lines), "s-1", "s-" + std::to_string(session));
}

/// The sandbox before a run of annals, and that run's arguments.
struct Scene {
  Sandbox box;
  Disk disk;
  std::string arguments = ingest;

  Scene(std::string_view name, unsigned sessions, unsigned lines, const char* program = ANNALS_PROGRAM)
      : disk(box, program) {
    const auto write_logs = [&](unsigned count) {
      for (unsigned session = 1; session <= sessions; ++session) {
        write_file(box.logs / fmt::format("p/s-{}.jsonl", session), thread_text(box, session, count));
      }
      write_file(box.logs / "p/s-1/tool-results/out.txt", repeated("some plain output\n", count) + "line 1\n");
    };
    write_logs(lines);
    if (name != "ingest") {
      REQUIRE(box.ingest().exit == 0);
    }
    if (name == "extension") {
      write_logs(lines + 2);
    } else if (name == "re-redaction") {
      box.set_rule("line \\d+");
      arguments = "migrate --apply --into widget";
    } else if (name == "forget") {
      arguments = "history forget s-1 --apply --into widget";
    } else if (name == "import" || name == "repair") {
      const std::string key = box.key_of(box.repo);
      for (unsigned session = 1; session <= sessions; ++session) {
        const std::string id = fmt::format("s-{}{}", session, session > 1 ? "--agent-a" : "");
        write_file(box.root / "abcd/records" / (id + ".md"), abcd({id, key}, thread_text(box, session, lines + 2)));
      }
      write_file(box.root / "abcd" / key / "forgotten" / store::session_key("gone"), "");
      arguments = fmt::format("migrate --apply --into widget --from abcd{}", name == "repair" ? " --in-place" : "");
    }
  }

  /// What counts among `files`. A record must be whole, and stands for its text without tags, which a new key changes.
  [[nodiscard]] Files state_of(const Files& files) const {
    Files state;
    for (const auto& [path, bytes] : files) {
      if (store::is_record_path(path)) {
        INFO(path);
        REQUIRE(files.at("stores/tag.key").size() == 32);
        write_file(box.root / "record", bytes);
        const store::Record record = store::Record::open(box.root / "record");
        record.check();
        std::string text(record.info().bytes, '\0');
        record.body()->read_at(0, text.data(), text.size());
        text += fmt::format("{} {} {}", record.info().labels["title"], record.info().source_bytes, record.info().via);
        state[path] = redact::without_tags(text);
      } else if (path.ends_with(".md") || (contains(path, "/forgotten/") && !path.ends_with('/'))) {
        state[path] = "holds " + bytes;
      }
    }
    return state;
  }
};

/// The states before and after an undisturbed run.
struct Course {
  Files start;
  Files before;
  Files after;

  explicit Course(Scene& scene) : start(scene.disk.now()), before(scene.state_of(start)) {
    scene.disk.restore(start);
    REQUIRE(scene.disk.run(scene.arguments).exit == 0);
    after = scene.state_of(scene.disk.now());
    REQUIRE((before != after));
  }

  void check(const Files& state, const Result& report) const {
    const auto at = [](const Files& files, const std::string& path) {
      return files.contains(path) ? files.at(path) : "";
    };
    Strings reported;
    for (const char* list : {"captured", "attachments", "migrated"}) {
      for (const json::Json item : report.json[list].items()) {
        if (item["wrote"].boolean() == true) {
          reported.emplace_back(item["record_id"].is_string() ? item["record_id"].string()
                                                              : fs::path(item["path"].string()).filename().native());
        }
      }
    }
    for (const Files* files : {&before, &after, &state}) {
      for (const auto& file : *files) {
        const std::string& path = file.first;
        const bool promised =
            report.exit == 0 || std::ranges::any_of(reported, [&](const auto& name) { return contains(path, name); });
        INFO(path << (promised ? " was reported" : ""));
        REQUIRE((at(state, path) == at(after, path) || (!promised && at(state, path) == at(before, path))));
      }
    }
  }
};

void require_no_litter(const Files& files) {
  Strings litter;
  for (const auto& [path, bytes] : files) {
    const std::string name = fs::path(path).filename();
    if (!name.empty() && !store::is_record_path(path) && !store::is_session_key(name) && !name.ends_with(".md") &&
        !name.starts_with("root-") && !name.starts_with("rules-") &&
        !text::is_listed(name, "tag.key learned.table swept name catalog.sqlite sources.sqlite .lock")) {
      litter.push_back(path);
    }
  }
  CAPTURE(litter);
  REQUIRE(litter.empty());
}

void fail_each_call(std::string_view name, const char* lacks = "") {
  Scene scene(name, *lacks == '\0' ? 2 : 1, 2);
  scene.disk.lacks = lacks;
  const Course course(scene);
  Disk& disk = scene.disk;
  for (int at = 1, turn = 0;; ++at, ++turn) {
    for (const char* fault : {"error", "full", "kill"}) {
      disk.restore(course.start);
      const Result report = disk.run(scene.arguments, fault, at);
      if (!disk.fault_reached()) {
        CHECK(at > 4);
        return;
      }
      INFO(fault << " at call " << at << ": " << report.out << report.err);
      REQUIRE(text::is_listed(std::to_string(report.exit), fault == std::string_view("kill") ? "137" : "0 1 3"));
      const std::array fates{disk.now(), disk.after_power_cut(), disk.after_power_cut_with_names()};
      for (const Files& files : fates) {
        course.check(scene.state_of(files), report);
      }
      // Without a power cut, the next run meets names that are visible but not durable.
      if (const auto fate = static_cast<std::size_t>(turn++) % fates.size(); fate > 0) {
        disk.restore(fates.at(fate));
      }
      const Result again = disk.run(scene.arguments);
      INFO("again: " << again.out << again.err);
      REQUIRE(again.exit == 0);
      REQUIRE((scene.state_of(disk.now()) == course.after));
      REQUIRE((name == "repair" || scene.state_of(disk.after_power_cut()) == course.after));
      REQUIRE((name != "re-redaction" || !contains(scene.box.everything_stored(), "line 0")));
      REQUIRE((name != "forget" || !contains(scene.box.everything_stored(), R"("s-1")")));
    }
  }
}

} // namespace

TEST_CASE("an ingest survives the failure of each write, sync and rename") {
  fail_each_call("ingest");
}

TEST_CASE("an extension survives the failure of each write, sync and rename") {
  fail_each_call("extension");
}

TEST_CASE("a re-redaction survives the failure of each write, sync and rename") {
  fail_each_call("re-redaction");
}

TEST_CASE("an import survives the failure of each write, sync and rename") {
  fail_each_call("import");
}

TEST_CASE("a repair in place and a forget survive the failure of each write, sync and rename") {
  fail_each_call(GENERATE("repair", "forget"));
}

TEST_CASE("without O_TMPFILE, an ingest and an extension survive the failure of each write, sync and rename") {
  fail_each_call(GENERATE("ingest", "extension"), "tmpfile");
}

TEST_CASE("without hard links either, a re-redaction survives the failure of each write, sync and rename") {
  fail_each_call("re-redaction", "tmpfile,links");
}

TEST_CASE("many small records that are synced at once survive a failure of that sync, and a power cut") {
  Scene scene(GENERATE("ingest", "extension"), 70, 2);
  Disk& disk = scene.disk;
  disk.only = "syncfs";
  const Course course(scene);
  for (const char* fault : {"none", "error", "kill"}) {
    for (const int at : {1, 2}) {
      INFO(fault << " at call " << at);
      disk.restore(course.start);
      const Result report = disk.run(scene.arguments, fault, at);
      REQUIRE(disk.fault_reached());
      CHECK(report.exit == (fault == std::string_view("kill") ? 137 : 0));
      course.check(scene.state_of(disk.after_power_cut()), report);
      course.check(scene.state_of(disk.after_power_cut_with_names()), report);
    }
  }
}

TEST_CASE("of records that are synced at once, one that the disk has refused is reported and gets no name") {
  Scene scene("ingest", 70, 2);
  scene.disk.only = "sync_file_range";
  scene.disk.restore(scene.disk.now());
  const Result report = scene.disk.run(scene.arguments, "error", 5);
  CHECK(report.exit == 3);
  CHECK(report.only("failed", "reason") == "write-failed");
  CHECK(scene.box.sessions_in(scene.box.repo).size() == 69);
}

TEST_CASE("records are synced one by one where syncing all would do nothing, or wait for other programs") {
  Scene scene("ingest", 70, 2);
  Disk& disk = scene.disk;
  disk.only = "syncfs";
  disk.lacks = GENERATE("syncfs", "calm");
  const Course course(scene);
  disk.restore(course.start);
  CHECK(disk.run(scene.arguments, "none", 1).exit == 0);
  CHECK(!disk.fault_reached());
  CHECK((scene.state_of(disk.after_power_cut()) == course.after));
}

TEST_CASE("Ctrl-C at any call leaves no litter") {
  const char* program = GENERATE(as<const char*>(), ANNALS_PROGRAM, ANNALS_POSIX);
  Scene scene(GENERATE("ingest", "extension", "re-redaction", "import", "repair", "forget"), 2, 2, program);
  const Course course(scene);
  for (int at = 1;; ++at) {
    scene.disk.restore(course.start);
    const Result report = scene.disk.run(scene.arguments, "interrupt", at);
    if (!scene.disk.fault_reached()) {
      CHECK(at > 4);
      return;
    }
    INFO(program << " " << scene.arguments << " at call " << at);
    REQUIRE(report.exit == 130);
    require_no_litter(scene.disk.now());
    course.check(scene.state_of(scene.disk.now()), report);
  }
}

TEST_CASE("killing the binary at random moments loses nothing") {
  Scene scene(GENERATE("ingest", "extension", "re-redaction", "import"), 80, 60);
  const Course course(scene);
  const std::string command = "annals " + scene.arguments;
  scene.disk.restore(course.start);
  const auto started = std::chrono::steady_clock::now();
  scene.box.must(command);
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - started;
  std::mt19937 random(5);
  int killed = 0;
  for (int round = 0; round < 8; ++round) {
    // The first moment is so early that one run is killed on any machine.
    const double moment = 0.001 + (round == 0 ? 0 : whole.count() * static_cast<double>(random() % 100) / 100);
    scene.disk.restore(course.start);
    const Result report = scene.box.shell(fmt::format("timeout -s KILL {:.4f} {}; exit $?", moment, command));
    course.check(scene.state_of(scene.disk.now()), report);
    killed += report.exit == 137 ? 1 : 0;
    scene.box.must(command);
    REQUIRE((scene.state_of(scene.disk.now()) == course.after));
  }
  CHECK(killed > 0);
}

TEST_CASE("four ingests and a reader at once end as one ingest does") {
  const Sandbox box;
  for (unsigned writer = 1; writer <= 4; ++writer) {
    for (unsigned session = 1; session <= 40; ++session) {
      write_file(box.logs / fmt::format("{}/s-{}.jsonl", writer, session), thread_text(box, session, 10 * writer));
    }
  }
  const std::string seen = box.must(R"sh(
    for n in 1 2 3 4; do (annals ingest --into widget logs/$n >/dev/null 2>&1 || echo 9; : > end$n) & done
    until [ -e end1 -a -e end2 -a -e end3 -a -e end4 ]; do
      annals history verify --repo widget >/dev/null
      annals history export --all --repo widget | jq -r .sessionId | uniq -c | awk '{print $1 % 10}'
    done)sh");
  CHECK(seen.find_first_not_of("0\n") == std::string::npos);
  CHECK(box.history("list --json").column("records", "lines") == Strings(40, "40"));
  CHECK(box.body("s-7") == box.redacted(thread_text(box, 7, 40)));
  require_no_litter(Disk(box).now());
}

} // namespace annals::test
