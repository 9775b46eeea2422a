#include "harness/source.hpp"

#include "os/lines.hpp"
#include "os/log.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

namespace annals::harness {
namespace {

class JsonlFiles final : public Source {
public:
  [[nodiscard]] bool is_named_so(std::string_view path) const override {
    return text::ends_caseless(path, ".jsonl") || text::ends_caseless(path, ".jsonl.zst");
  }

  [[nodiscard]] std::vector<SourceItem> list(const fs::path& path, const os::FileStamp& stamp) const override {
    return {{path, stamp}};
  }

  [[nodiscard]] std::unique_ptr<os::ByteSource> open(const std::string& locator) const override {
    return os::transcript_source(os::File::open(locator));
  }
};

} // namespace

const Source& jsonl_files() {
  static const JsonlFiles source;
  return source;
}

bool lies_in_database(const fs::path& locator) {
  std::error_code ignored;
  return locator.has_filename() && fs::is_regular_file(locator.parent_path(), ignored);
}

fs::path plain_name(const fs::path& path) {
  return without_zst(path.native());
}

std::string_view without_zst(std::string_view path) {
  return path.ends_with(".zst") ? os::without_extension(path) : path;
}

bool begins_with_twin(const fs::path& whole, const fs::path& part) {
  try {
    const auto longer = os::transcript_source(os::File::open(whole));
    const auto shorter = os::transcript_source(os::File::open(part));
    std::string wanted(os::LineBlocks::default_block_bytes, '\0');
    std::string found = wanted;
    for (std::uint64_t offset = 0; !wanted.empty(); offset += wanted.size()) {
      wanted.resize(shorter->read_at(offset, wanted.data(), wanted.size()));
      found.resize(longer->read_at(offset, found.data(), wanted.size()));
      if (found != wanted) {
        return false;
      }
    }
    return true;
  } catch (const Error& error) {
    os::log_failure("comparing a file with its compressed twin", error);
    return false; // Both files are then read, and the faulty one is reported.
  }
}

} // namespace annals::harness
