#include "store/write/growth.hpp"

#include "os/log.hpp"
#include "store/write/damage.hpp"

namespace annals::store {

std::optional<os::File> open_to_append(const Record& record) {
  constexpr std::uint64_t free_waste_bytes = std::uint64_t{64} << 10;
  constexpr std::uint64_t bytes_per_wasted_byte = 5;
  const Extent& extent = record.extent();
  // Readers rely on frames that end at line ends.
  if (!extent.is_marked || record.has_leftover() || record.ends_inside_line() ||
      record.wasted_bytes() > free_waste_bytes + (extent.end / bytes_per_wasted_byte)) {
    return std::nullopt;
  }
  try {
    os::File file = os::File::open_to_change(record.file().path());
    return file.is_ours_to_change() && file.stamp() == extent.stamp ? std::optional(std::move(file)) : std::nullopt;
  } catch (const Error& error) {
    os::log_failure("opening a record to append to it", error);
    return std::nullopt;
  }
}

void settle_as_it_is(StoredRecord& record, Writer& writer) {
  unless_damaged([&] {
    const Record stored = record.open();
    Draft draft = writer.draft();
    draft.continue_from(stored);
    StoredRecord packed{record.path, stored.info()};
    packed.info.hashed_bytes = 0;
    std::shared_ptr<DraftFile> file = draft.finish(packed.info, stored.masks());
    packed.content = draft.content();
    writer.publish(packed, std::move(file), true);
    record = std::move(packed);
  });
}

} // namespace annals::store
