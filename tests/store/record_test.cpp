#include "store/draft.hpp"
#include "support/engine.hpp"
#include "support/live_session.hpp"
#include "support/sandbox.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

namespace annals::test {
namespace {

/// Writes `blocks` to a new record at `path`, and returns its text.
std::string write_record(const fs::path& path, store::RecordInfo info, int blocks, std::size_t lines) {
  Engine engine;
  store::Draft draft(path.parent_path());
  std::string text;
  for (int block = 0; block < blocks; ++block) {
    const std::string part = repeated(claude({.text = "block " + std::to_string(block)}), lines);
    draft.append(engine.redactor.lines(part));
    text += part;
  }
  REQUIRE(draft.finish(info, {})->on_disk()->link_as(path));
  return text;
}

} // namespace

TEST_CASE("a record reads at any offset, and zstd prints it as it lies") {
  const Sandbox box;
  const std::string text = write_record(box.root / "r.zst", {.id = "r", .session_id = "s"}, 14, 2000);
  const store::Record record = store::Record::open(box.root / "r.zst");
  CHECK(record.info().lines == 28'000);
  REQUIRE(record.frames().size() >= 3);
  std::string frame;
  for (std::size_t index = 0; index < record.frames().size(); ++index) {
    record.read_frame(index, frame);
    CHECK(frame.back() == '\n');
    CHECK(frame.size() < 1'300'000);
  }
  std::mt19937 random(1);
  const auto body = record.body();
  for (int round = 0; round < 30; ++round) {
    const std::size_t offset = random() % text.size();
    std::string part(random() % 2'000'000, '\0');
    const std::string expected = text.substr(offset, part.size());
    part.resize(body->read_at(offset, part.data(), part.size()));
    REQUIRE((part == expected));
  }
  CHECK((box.shell("zstd -dc r.zst").out == text));
}

TEST_CASE("a record that is cut off or has a changed byte never reads as other text") {
  const Sandbox box;
  const std::string text = write_record(box.root / "r.zst", {.id = "r", .session_id = "s"}, 2, 3);
  const std::string bytes = read_file(box.root / "r.zst");
  const auto read = [&](const std::string& content) -> std::string {
    write_file(box.root / "bad.zst", content);
    try {
      const store::Record record = store::Record::open(box.root / "bad.zst");
      return record.info().session_id + text_of(record);
    } catch (const Error&) {
      return "refused";
    }
  };
  REQUIRE(read(bytes) == "s" + text);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    REQUIRE(read(bytes.substr(0, at)) == "refused");
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ 0x24);
    const std::string result = read(changed);
    REQUIRE((result == "refused" || result == "s" + text));
  }
}

TEST_CASE("metadata that this version does not know survives an extension") {
  const Sandbox box;
  write_file(box.logs / "s-1.jsonl", claude({.cwd = box.repo}));
  box.ingest();
  const fs::path path = box.history("list --json").only("records", "path");
  const store::Record old = store::Record::open(path);
  store::RecordInfo info = old.info();
  info.unknown["from_the_future"] = R"({"a":[1,"b"]})";
  store::Draft draft(box.root);
  draft.continue_from(old);
  fs::remove(path);
  REQUIRE(draft.finish(info, {})->on_disk()->link_as(path));

  append_file(box.logs / "s-1.jsonl", claude({.text = "more"}));
  CHECK(box.ingest().only("captured", "status") == "extended");
  CHECK(store::Record::open(path).info().unknown == info.unknown);
}

TEST_CASE("a record of a newer format stops readers and writers") {
  const Sandbox box;
  write_file(box.logs / "s-1.jsonl", claude({.cwd = box.repo}));
  box.ingest();
  const fs::path path = box.history("list --json").only("records", "path");
  std::string bytes = read_file(path);
  bytes[bytes.size() - 8] = 3;
  write_file(path, bytes);
  CHECK(box.history("verify --json").column("damaged", "path") == Strings{path}); // The metadata still says 1.

  if (GENERATE(true, false)) {
    bytes = "laid out in another way" + bytes.substr(bytes.size() - 28);
    write_file(path, bytes);
  } else {
    write_file(box.stores / box.key_of(box.repo) / "format", "3\r\n");
  }
  const fs::path other = box.make_repo("gadget");
  for (const Result& result :
       {box.history("list --json"), box.history("verify --json"), box.ingest(), box.migrate("--apply"),
        box.shell("annals history forget s-1 --json --apply --into widget"),
        box.shell("annals migrate --json --apply --into gadget --from stores --adopt " + box.key_of(box.repo))}) {
    CHECK(result.exit == 1);
    CHECK(result.json["error"]["code"].string() == "newer-format");
    CHECK(contains(result.err, "upgrade annals"));
  }
  CHECK(read_file(path) == bytes);
  CHECK(!fs::exists(box.stores / box.key_of(other)));
}

TEST_CASE("a store written in format 1 opens whole") {
  const Sandbox box;
  fs::copy(fs::path(ANNALS_SOURCE_DIR) / "tests/fixtures/format-1", box.stores, fs::copy_options::recursive);
  const std::string key = os::names_in(box.stores).at(0);
  const Result listing = box.shell("annals history list --json --store " + key);
  CHECK(listing.column("records", "agent_type") == Strings{"null", "null", "Explore"});
  CHECK(listing.column("records", "lines") == Strings{"4", "6", "2"});
  CHECK(listing.column("attachments", "kind") == Strings{"sidecar", "spill"});
  for (const json::Json record : listing.json["records"].items()) {
    CHECK(box.must("annals history export --store " + key + " " + std::string(record["record_id"].string())) ==
          box.must("zstd -dc " + std::string(record["path"].string())));
  }
  CHECK(box.shell("annals history secrets --json --store " + key).column("secrets", "kind") ==
        Strings{"github-token", "password", "email", "ipv4"});
  const Result verified = box.shell("annals history verify --json --store " + key);
  CHECK(verified.column("damaged", "path").empty());
  CHECK(verified.json["records"].count() == 5);

  CHECK(box.migrate("--apply --from stores --adopt " + key).column("migrated", "action") == Strings(5, "import"));
  for (const std::string& id : listing.column("records", "record_id")) {
    CHECK(box.body(id) == box.shell(fmt::format("annals history export --store {} {}", key, id)).out);
  }
}

} // namespace annals::test
