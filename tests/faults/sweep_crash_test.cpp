#include "faults/disk.hpp"
#include "support/secrets.hpp"

namespace annals::test {

TEST_CASE("a crash at any write leaves the sweep pending, and the next run ends in the same bodies") {
  const Sandbox box;
  Disk disk(box);
  const unsigned seed = GENERATE(1U, 2U);
  const Backlog backlog(box, seed, 1);
  // A session that is stored before any value is named, and whose source is gone by then.
  write_file(box.logs / "s-9.jsonl",
             claude({.session = "s-9", .cwd = box.repo, .text = "try " + backlog.values.front()}));
  REQUIRE(box.ingest().exit == 0);
  fs::remove(box.logs / "s-9.jsonl");
  backlog.write(box);
  const Files start = disk.now();
  const std::string ingest_all = "ingest --into widget logs";
  REQUIRE(disk.run(ingest_all).exit == 0);
  const auto expected = bodies_in(box);
  const std::string mask = box.redacted(backlog.values.front());
  const std::string tag = mask.substr(mask.rfind(':'));

  for (int at = 1;; ++at) {
    CAPTURE(seed, at);
    disk.restore(start);
    disk.run(ingest_all, seed == 1 ? "kill" : "error", at);
    if (!disk.fault_reached()) {
      CHECK(at > 20);
      return;
    }
    const std::array fates{disk.now(), disk.after_power_cut(), disk.after_power_cut_with_names()};
    for (const Files& files : {fates.at(0), fates.at(1 + (static_cast<std::size_t>(at) % 2))}) {
      // Once a record masks the value, no source is needed to finish the job.
      disk.restore(files);
      if (contains(box.everything_stored(), tag)) {
        REQUIRE(disk.run("migrate --apply --into widget").exit == 0);
        REQUIRE(!shows(box.everything_stored(), backlog.values.front()));
        disk.restore(files);
      }
      REQUIRE(disk.run(ingest_all).exit == 0);
      REQUIRE(bodies_in(box) == expected);
      const std::string stored = box.everything_stored();
      REQUIRE(std::ranges::none_of(backlog.values, [&](const std::string& value) { return shows(stored, value); }));
    }
  }
}

} // namespace annals::test
