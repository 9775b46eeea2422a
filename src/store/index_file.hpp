// A session index as it is saved: a list of folders, and sorted terms that point into it. The file is never modified.
// Its head has a checksum, and holds that of each block of terms, so a lookup reads and checks only what it needs.
#pragma once

#include "os/file.hpp"

#include <memory>
#include <tuple>

namespace annals::store {

struct IndexedFolder {
  std::string_view key;
  std::uint64_t stamp = 0;  ///< The `digest_of` its own stamp, from before it was read.
  std::uint64_t digest = 0; ///< See SessionFolder.
  std::uint64_t records = 0;
  std::uint64_t transcripts = 0;
  std::optional<std::int64_t> ended_at; ///< Of its first transcript in a listing, as is `sequence`.
  std::uint64_t sequence = 0;

  /// The order of a listing.
  [[nodiscard]] bool precedes(const IndexedFolder& other) const {
    return std::tie(other.ended_at, other.sequence, key) < std::tie(ended_at, sequence, other.key);
  }
};

struct Term {
  std::string text;
  std::uint64_t folder = 0; ///< An index into the folders.
};

/// Returns whether to go on.
using TermVisitor = std::function<bool(const Term&)>;

/// Visits those of the sorted `terms` that begin with `prefix`. Returns false if `visit` has.
bool visit_with_prefix(const std::vector<Term>& terms, std::string_view prefix, const TermVisitor& visit);

class IndexFile {
public:
  IndexFile() = default;
  /// Empty if the file is missing or damaged, or was written with another `version`.
  static IndexFile open(const fs::path& path, std::string_view version);
  /// `terms` must be sorted. Throws Error.
  static void write(const fs::path& path, std::string_view version, const std::vector<IndexedFolder>& folders,
                    const std::vector<Term>& terms);

  [[nodiscard]] const std::vector<IndexedFolder>& folders() const { return folders_; }
  /// As `visit_with_prefix`. Throws Error if it meets damage.
  bool visit(std::string_view prefix, const TermVisitor& visit);

  struct Block {
    std::string first; ///< Its first term.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;
    std::vector<Term> terms; ///< Empty until it has been read.
  };

private:
  void read_head(std::string_view version);
  const std::vector<Term>& terms_of(Block& block) const;

  std::unique_ptr<os::File> file_;
  std::unique_ptr<const std::string> head_; ///< The folders' keys point into it.
  std::vector<IndexedFolder> folders_;
  std::vector<Block> blocks_;
};

} // namespace annals::store
