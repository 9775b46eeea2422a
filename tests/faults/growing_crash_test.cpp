// The crashes, the readers and the cost of a record that is appended to in place.
#include "faults/disk.hpp"
#include "store/store.hpp"
#include "support/live_session.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

namespace annals::test {
namespace {

/// The text of the one record among `files`, which must be whole.
std::string text_among(const Files& files, const Sandbox& box) {
  const auto record = std::ranges::find_if(files, [](const auto& file) { return store::is_record_path(file.first); });
  REQUIRE(record != files.end());
  write_file(box.root / "record", record->second);
  const store::Record opened = store::Record::open(box.root / "record");
  opened.check();
  return text_of(opened);
}

} // namespace

TEST_CASE("a turn and a session's end survive the failure of each write, sync and rename") {
  const Sandbox box;
  const LiveSession session(box);
  Disk disk(box);
  const std::string event = GENERATE("Stop", "SessionEnd");
  const auto hook = [&](const std::string& name, const std::string& fault = "none", int at = 0) {
    return disk.run_hook(session.file, name, fault, at);
  };
  session.turn();
  session.turn(session.line("second"));
  const Files start = disk.now();
  const std::uintmax_t start_bytes = fs::file_size(session.file);
  const std::string before = text_of(session.record());
  const std::string line = session.line("third " + token());
  const std::string after = before + box.redacted(line);
  bool met_leftover = false;
  for (int at = 1, turn = 0;; ++at, ++turn) {
    for (const char* fault : {"error", "full", "kill"}) {
      disk.restore(start);
      fs::resize_file(session.file, start_bytes);
      if (event == "Stop") {
        REQUIRE(hook(event).exit == 0); // A restored record has another stamp, which the cache must know.
      }
      append_file(session.file, line);
      const Result report = hook(event, fault, at);
      if (!disk.fault_reached()) {
        CHECK(at > 8);
        CHECK(met_leftover == (event == "Stop"));
        return;
      }
      INFO(event << ": " << fault << " at call " << at << ": " << report.err);
      met_leftover = met_leftover || session.record().has_leftover();
      const std::array fates{disk.now(), disk.after_power_cut(), disk.after_power_cut_with_names()};
      for (const Files& files : fates) {
        const std::string text = text_among(files, box);
        REQUIRE((text == after || (report.exit != 0 && text == before)));
      }
      // Without a power cut, the next run meets a mark that is visible but not durable.
      if (const auto fate = static_cast<std::size_t>(turn++) % 6; fate < fates.size() && fate > 0) {
        disk.restore(fates.at(fate));
      }
      REQUIRE(hook(event).exit == 0);
      REQUIRE(!session.record().has_leftover());
      REQUIRE((text_among(disk.after_power_cut(), box) == after));
    }
  }
}

TEST_CASE("whatever part of an append reaches the disk, the record is in its old state or its new one") {
  const Sandbox box;
  const LiveSession session(box);
  session.turn();
  const store::Record old = session.record();
  const std::string old_bytes = read_file(old.file().path());
  session.turn(session.line("second"));
  const store::Record grown = session.record();
  const std::string bytes = read_file(grown.file().path());
  const auto content_of = [&](const std::string& file) {
    write_file(box.root / "record", file);
    const store::Record record = store::Record::open(box.root / "record");
    record.check();
    return record.state().content;
  };
  const std::string addition = bytes.substr(old_bytes.size());
  REQUIRE(!addition.empty());
  for (std::size_t size = 0; size <= addition.size(); ++size) {
    const std::string zeros(size, '\0');
    REQUIRE(content_of(old_bytes + addition.substr(0, size)) == old.state().content);
    REQUIRE(content_of(old_bytes + zeros + addition.substr(size)) == old.state().content);
  }
  for (std::size_t size = 0; size <= store::commit_mark_bytes; ++size) {
    const std::string torn = bytes.substr(0, size) + old_bytes.substr(size) + addition;
    REQUIRE(content_of(torn) == (torn.starts_with(old_bytes) ? old : grown).state().content);
  }
}

TEST_CASE("the next writer removes what a killed turn has left, even without its source") {
  const Sandbox box;
  const LiveSession session(box);
  Disk disk(box);
  session.turn();
  for (int at = 1; !session.record().has_leftover(); ++at) {
    disk.restore(disk.now());
    session.turn();
    append_file(session.file, session.line("more"));
    disk.run_hook(session.file, "Stop", "kill", at);
    REQUIRE(disk.fault_reached());
  }
  fs::remove(session.file);
  REQUIRE(box.ingest().exit == 0);
  CHECK(box.shell("zstd -t " + shell_word(session.records().at(0))).exit == 0);
}

TEST_CASE("a reader that takes no lock sees a whole state of a growing record") {
  const Sandbox box;
  const LiveSession session(box);
  session.turn();
  const store::Record first = session.record();
  std::atomic<bool> is_over = false;
  auto reader = std::async(std::launch::async, [&] {
    std::vector<std::uint64_t> seen;
    do {
      const store::Record record = store::Record::open(first.file().path());
      record.check();
      seen.push_back(record.info().lines - first.info().lines);
    } while (!is_over);
    return seen;
  });
  for (unsigned turn = 0; turn < 10; ++turn) {
    append_file(session.file, session.line("a") + session.line("b"));
    box.hook(box.repo, session.file);
  }
  is_over = true;
  const std::vector<std::uint64_t> seen = reader.get();
  CHECK(session.record().info().lines == first.info().lines + 20);
  CHECK(std::ranges::is_sorted(seen));
  CHECK(std::ranges::all_of(seen, [](std::uint64_t lines) { return lines % 2 == 0; }));
}

// An emulator's own reading of the program would count too.
TEST_CASE("a turn reads and writes less than its session has, and no unchanged sub-agent or attachment", "[native]") {
  const Sandbox box;
  const LiveSession session(box);
  write_file(box.logs / "p/s-1/subagents/agent-a.jsonl",
             replaced(read_file(session.file), R"("cwd")", R"("isSidechain":true,"agentId":"a","cwd")"));
  write_file(box.logs / "p/s-1/tool-results/out.txt", repeated("some plain output\n", 60'000));
  box.must("sleep 0.03"); // The cache keeps no stamp of a file that has only just changed.
  session.turn();
  append_file(session.file, session.line("more"));
  write_file(box.root / "input", fmt::format(R"({{"transcript_path":{}}})", json_string(session.file.native())));
  const std::string bytes = box.must(R"sh(
    io() { awk '/^[rw]char/ {n += $2} END {print n}' /proc/$$/io; }
    before=$(io); annals capture hook --into widget <input; echo $(($(io) - before)))sh");
  // ThreadSanitizer writes a file of its own at each start.
  CHECK(std::stoul(bytes) < (ANNALS_SANITIZED ? 1'500'000 : 600'000));
  CHECK(contains(box.body("s-1"), "more"));
}

} // namespace annals::test
