// The file has the blocks, then the head, and then the head's size and checksum.
#include "store/index_file.hpp"

#include "hash/checksum.hpp"
#include "model/packing.hpp"
#include "os/log.hpp"

#include <annals/error.hpp>

#include <algorithm>
#include <utility>

namespace annals::store {
namespace {

constexpr std::size_t terms_per_block = 128;
constexpr std::size_t index_footer_bytes = 16;

template <typename Folders, typename Blocks, typename Coder>
void code_head(Folders& folders, Blocks& blocks, Coder& coder) {
  for (auto& folder : coder.list(folders)) {
    coder.text(folder.key);
    coder.hash(folder.stamp);
    coder.hash(folder.digest);
    coder.number(folder.records);
    coder.number(folder.transcripts);
    coder.number(folder.sequence);
    if (auto* time = coder.maybe(folder.ended_at)) {
      coder.number(*time);
    }
  }
  for (auto& block : coder.list(blocks)) {
    coder.text(block.first);
    coder.number(block.offset);
    coder.number(block.size);
    coder.hash(block.checksum);
  }
}

template <typename Terms, typename Coder>
void code_terms(Terms& terms, Coder& coder) {
  for (auto& term : coder.list(terms)) {
    coder.text(term.text);
    coder.number(term.folder);
  }
}

[[noreturn]] void refuse_index(const os::File& file) {
  throw Error("unreadable", file.path().string() + " is damaged, or of another version");
}

std::string checked_bytes(const os::File& file, std::uint64_t offset, std::uint64_t size, std::uint64_t checksum,
                          std::uint64_t seed = 0) {
  if (size > file.stamp().size) {
    refuse_index(file);
  }
  std::string bytes = file.read_exactly(offset, size);
  if (hash::checksum(bytes, seed) != checksum) {
    refuse_index(file);
  }
  return bytes;
}

} // namespace

bool visit_with_prefix(const std::vector<Term>& terms, std::string_view prefix, const TermVisitor& visit) {
  for (auto term = std::ranges::lower_bound(terms, prefix, std::less(), &Term::text);
       term != terms.end() && term->text.starts_with(prefix); ++term) {
    if (!visit(*term)) {
      return false;
    }
  }
  return true;
}

IndexFile IndexFile::open(const fs::path& path, std::string_view version) {
  try {
    IndexFile index;
    if (std::error_code ignored; fs::exists(path, ignored)) {
      index.file_ = std::make_unique<os::File>(os::File::open(path));
      index.read_head(version);
    }
    return index;
  } catch (const Error& error) {
    os::log_failure("opening a session index", error);
    return {};
  }
}

void IndexFile::read_head(std::string_view version) {
  const std::uint64_t end = std::max<std::uint64_t>(file_->stamp().size, index_footer_bytes) - index_footer_bytes;
  const std::string footer = file_->read_exactly(end, index_footer_bytes);
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
  model::Unpacker numbers(footer);
  numbers.hash(size);
  numbers.hash(checksum);
  head_ = std::make_unique<std::string>(
      checked_bytes(*file_, end - std::min(size, end), size, checksum, hash::checksum(version)));
  model::Unpacker unpacker(*head_);
  code_head(folders_, blocks_, unpacker);
}

void IndexFile::write(const fs::path& path, std::string_view version, const std::vector<IndexedFolder>& folders,
                      const std::vector<Term>& terms) {
  std::string bytes;
  std::vector<Block> blocks;
  for (auto next = terms.begin(); next != terms.end();) {
    const auto first = next;
    std::ranges::advance(next, terms_per_block, terms.end());
    const std::vector<Term> own(first, next);
    model::Packer block;
    code_terms(own, block);
    blocks.push_back({first->text, bytes.size(), block.bytes.size(), hash::checksum(block.bytes)});
    bytes += block.bytes;
  }
  model::Packer head;
  code_head(folders, std::as_const(blocks), head);
  model::Packer footer;
  footer.hash(head.bytes.size());
  footer.hash(hash::checksum(head.bytes, hash::checksum(version)));

  os::make_private_directory(path.parent_path());
  const os::File file = os::File::create_unnamed(path.parent_path());
  file.write(bytes.append(head.bytes).append(footer.bytes));
  file.replace(path, fs::path(path) += os::passing_name);
}

const std::vector<Term>& IndexFile::terms_of(Block& block) const {
  if (block.terms.empty()) {
    const std::string bytes = checked_bytes(*file_, block.offset, block.size, block.checksum);
    model::Unpacker unpacker(bytes);
    code_terms(block.terms, unpacker);
    std::erase_if(block.terms, [&](const Term& term) { return term.folder >= folders_.size(); });
  }
  return block.terms;
}

bool IndexFile::visit(std::string_view prefix, const TermVisitor& visit) {
  const auto later = std::ranges::lower_bound(blocks_, prefix, std::less(), &Block::first);
  for (auto block = later == blocks_.begin() ? later : std::prev(later);
       block < later || (block != blocks_.end() && block->first.starts_with(prefix)); ++block) {
    if (!visit_with_prefix(terms_of(*block), prefix, visit)) {
      return false;
    }
  }
  return true;
}

} // namespace annals::store
