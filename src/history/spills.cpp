#include "history/spills.hpp"

#include "store/store.hpp"
#include "transcript/harness.hpp"

namespace annals::history {
namespace {

std::unique_ptr<io::ByteSource> stored_spill(const fs::path& record_path, const transcript::Spill& spill) {
  const store::Contents contents = store::Store::holding(record_path).session(spill.session_id);
  const store::StoredRecord* newest = nullptr;
  for (const store::StoredRecord& record : contents.records) {
    if (record.info.kind == "spill" && record.info.labels["source_path"].ends_with("/" + spill.name) &&
        (newest == nullptr || record.info.sequence > newest->info.sequence)) {
      newest = &record;
    }
  }
  return newest != nullptr ? newest->open().body() : nullptr;
}

std::unique_ptr<io::ByteSource> raw_spill(const fs::path& transcript, const transcript::Spill& spill) {
  for (const transcript::Harness* harness : transcript::harnesses()) {
    const fs::path path = harness->spill_path(fs::canonical(transcript), spill);
    if (std::error_code ignored; fs::is_regular_file(path, ignored) && fs::canonical(path, ignored) == path) {
      return io::plain_source(io::File::open(path));
    }
  }
  return nullptr;
}

} // namespace

std::unique_ptr<io::ByteSource> open_spill(const Target& target, const transcript::Spill& spill) {
  return target.is_record ? stored_spill(target.path, spill) : raw_spill(target.path, spill);
}

} // namespace annals::history
