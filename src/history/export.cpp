#include <annals/history.hpp>

#include "corpus/entries.hpp"
#include "corpus/target.hpp"

namespace annals {
namespace {

void read_record(const fs::path& path, const std::function<void(std::string_view)>& write) {
  const corpus::Transcript transcript(io::File::open(path), true);
  store::RecordBody* body = transcript.record();
  for (std::size_t index = 0; index < body->record().frames().size(); ++index) {
    if (const std::string_view text = body->intact_frame(index); !text.empty()) {
      write(text);
    }
  }
  transcript.throw_if_damaged();
}

} // namespace

Target find_target(const StoreChoice& store, const std::string& name) {
  if (corpus::names_file(name)) {
    return corpus::record_in_file(name).value_or(Target{.path = name, .is_record = false});
  }
  return corpus::record_named(corpus::chosen_store(store), name);
}

void read_body(const Target& target, const std::function<void(std::string_view)>& write) {
  if (target.is_record) {
    read_record(target.path, write);
    return;
  }
  const auto body = io::transcript_source(io::File::open(target.path));
  std::string buffer(io::LineBlocks::default_block_bytes, '\0');
  std::uint64_t offset = 0;
  while (true) {
    const std::size_t count = body->read_at(offset, buffer.data(), buffer.size());
    if (count == 0) {
      return;
    }
    write({buffer.data(), count});
    offset += count;
  }
}

} // namespace annals
