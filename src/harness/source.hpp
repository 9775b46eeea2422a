// Where transcripts come from. Whatever a harness keeps them in, the rest of annals sees JSONL. A source other than
// `jsonl_files` changes in place, and opens a thread as a ThreadState.
#pragma once

#include "harness/format.hpp"
#include "os/byte_source.hpp"

namespace annals::harness {

/// One thread in a source.
struct SourceItem {
  std::string locator;        ///< For a file, its canonical path. An fs::path would take four times the memory.
  os::FileStamp change_token; ///< Changes whenever the thread may have. Its `size` is roughly the text's length.
};

class Source : public Part {
public:
  /// Whether `path` is named like a file of this source.
  [[nodiscard]] virtual bool is_named_so(std::string_view path) const = 0;
  /// For a file that the user has named, whatever its name: whether it is this source's. `head` is its first few
  /// thousand bytes. Throws Error.
  [[nodiscard]] virtual bool recognises(const fs::path& /*path*/, std::string_view /*head*/) const { return false; }
  /// The threads in that file, which has `stamp`. Throws Error.
  [[nodiscard]] virtual std::vector<SourceItem> list(const fs::path& path, const os::FileStamp& stamp) const = 0;
  /// The thread's lines as they are now. Throws Error.
  [[nodiscard]] virtual std::unique_ptr<os::ByteSource> open(const std::string& locator) const = 0;
};

/// A JSONL file, plain or in a .zst, that is one thread.
const Source& jsonl_files();

/// Whether `locator` is DATABASE/ID, which no file is.
bool lies_in_database(const fs::path& locator);

/// `path` without a final ".zst".
fs::path plain_name(const fs::path& path);
std::string_view without_zst(std::string_view path);

/// A harness that compresses its files may leave NAME.jsonl.zst beside NAME.jsonl, and either may hold more. Tells
/// whether the file `whole` begins with all that `part` holds; false if either cannot be read.
bool begins_with_twin(const fs::path& whole, const fs::path& part);

} // namespace annals::harness
