#include <annals/history.hpp>

#include "corpus/target.hpp"

namespace annals {

Target find_target(const StoreChoice& store, const std::string& name) {
  if (std::error_code ignored; fs::exists(name, ignored) && !fs::is_directory(name, ignored)) {
    return {.path = name, .is_record = false};
  }
  if (name.find('/') != std::string::npos || name.ends_with(".jsonl") || name.ends_with(".zst")) {
    throw Error("no-such-target", name + ": no such file");
  }
  return corpus::record_named(corpus::chosen_store(store), name);
}

void read_body(const Target& target, const std::function<void(std::string_view)>& write) {
  const auto body =
      target.is_record ? store::Record::open(target.path).body() : io::transcript_source(io::File::open(target.path));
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
