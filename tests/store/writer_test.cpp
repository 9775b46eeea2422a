#include "store/writer.hpp"
#include "support/engine.hpp"
#include "support/live_session.hpp"
#include "support/sandbox.hpp"

#include <random>

namespace annals::test {
namespace {

struct Writing : Sandbox {
  Engine engine;
  store::Writer writer{store::Store(root / "store"), store::Writer::Mode::publish, {}};

  store::StoredRecord publish(const std::string& text, bool replaces, std::vector<store::IndexRow> rows = {}) {
    store::Draft draft = writer.draft();
    draft.append(engine.redactor.lines(text));
    store::StoredRecord record{.info = {.id = "0123456789abcdef0123", .kind = "transcript", .session_id = "s-1"}};
    record.path = writer.store().path_of(record.info);
    const auto file = draft.finish(record.info, {});
    writer.publish(record, file, replaces, std::move(rows));
    return record;
  }
};

} // namespace

TEST_CASE("a record of any size opens whole, both while it is queued and once it has its name") {
  // Around 55,000 letters, the body and then the trailer no longer wait in memory.
  const std::size_t letters = GENERATE(0U, 100U, 54'000U, 54'500U, 55'000U, 55'500U, 56'000U, 200'000U);
  const bool opens_early = GENERATE(false, true);
  std::mt19937 random(1);
  std::string text(letters, '\n');
  std::generate_n(text.begin(), letters - std::min<std::size_t>(letters, 1),
                  [&] { return static_cast<char>('a' + (random() % 26)); });
  Writing box;
  const store::StoredRecord record = box.publish(text, false);
  CHECK((!opens_early || text_of(record.open()) == text));
  CHECK(box.writer.finish().empty());
  CHECK((text_of(store::Record::open(record.path)) == text));
}

TEST_CASE("the rows of a state that the same writer has replaced never reach the catalog") {
  const bool replaces = GENERATE(false, true);
  Writing box;
  box.publish("first\n", false, {{"notes", "quince"}});
  if (replaces) {
    box.publish("second, and longer\n", true);
  }
  CHECK(box.writer.finish().empty());
  CHECK(contains(read_file(box.root / "store" / "catalog.sqlite"), "quince") == !replaces);
}

} // namespace annals::test
