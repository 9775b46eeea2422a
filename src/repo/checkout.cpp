#include "repo/checkout.hpp"

#include "io/digest.hpp"
#include "io/lines.hpp"
#include "io/text.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace annals::repo {
namespace {

constexpr std::size_t max_pointer_bytes = 8192;
constexpr std::size_t hash_digits = 40;

std::string read_pointer(const fs::path& file) {
  return std::string(io::trimmed(io::read_small_file(file, max_pointer_bytes).value_or("")));
}

/// The git folder of a working tree whose top is `folder`, or an empty path.
fs::path git_folder_of(const fs::path& folder) {
  const fs::path dot_git = folder / ".git";
  if (!fs::is_regular_file(dot_git)) {
    return fs::exists(dot_git / "HEAD") || fs::exists(dot_git / "objects") ? dot_git : fs::path();
  }
  constexpr std::string_view prefix = "gitdir: ";
  const std::string pointer = read_pointer(dot_git);
  if (!pointer.starts_with(prefix)) {
    throw Error("repository-unreadable", fmt::format("{} does not name a git folder", dot_git.string()));
  }
  return folder / pointer.substr(prefix.size());
}

std::string packed_commit(const fs::path& packed_refs, const std::string& branch) {
  if (std::error_code ignored; !fs::is_regular_file(packed_refs, ignored)) {
    return "";
  }
  const auto source = io::plain_source(io::File::open(packed_refs));
  const std::string ending = " " + branch + "\n";
  io::LineBlocks lines(*source);
  std::string_view line = lines.next_line();
  while (!line.empty() && !line.ends_with(ending)) {
    line = lines.next_line();
  }
  return std::string(line.substr(0, line.find(' ')));
}

fs::path known_root_file(const fs::path& cache, const Checkout& checkout) {
  return cache / ("root-" + io::Sha256().update(checkout.common_dir.native()).hex(32));
}

} // namespace

std::optional<Checkout> Checkout::holding(const fs::path& path) {
  try {
    if (!fs::exists(path)) {
      return std::nullopt;
    }
    for (fs::path folder = fs::canonical(path);; folder = folder.parent_path()) {
      if (const fs::path git = git_folder_of(folder); !git.empty()) {
        const std::string common = read_pointer(git / "commondir");
        return Checkout{folder, fs::weakly_canonical(git / (common.empty() ? "." : common) / "HEAD").parent_path()};
      }
      if (folder == folder.root_path()) {
        return std::nullopt;
      }
    }
  } catch (const fs::filesystem_error& error) {
    if (error.code() == std::errc::filename_too_long) {
      return std::nullopt;
    }
    throw Error("repository-unreadable", fmt::format("{}: {}", path.string(), error.code().message()));
  } catch (const Error& error) {
    throw Error("repository-unreadable", error.what());
  }
}

Checkout Checkout::require(const fs::path& path) {
  if (auto checkout = holding(path)) {
    return *checkout;
  }
  throw Error("not-a-repository", fmt::format("{} {}; name a path inside a git working tree", path.string(),
                                              fs::exists(path) ? "is not in a git repository" : "does not exist"));
}

std::vector<fs::path> Checkout::working_trees() const {
  std::vector<fs::path> trees{root};
  if (common_dir.filename() == ".git") {
    trees.push_back(common_dir.parent_path());
  }
  for (const std::string& name : io::names_in(common_dir / "worktrees")) {
    const fs::path folder = common_dir / "worktrees" / name;
    if (const std::string dot_git = fs::is_directory(folder) ? read_pointer(folder / "gitdir") : ""; !dot_git.empty()) {
      const fs::path tree = (folder / dot_git).lexically_normal().parent_path();
      if (const std::optional<Checkout> there = holding(tree); !there || there->common_dir == common_dir) {
        trees.push_back(tree);
      }
    }
  }
  return trees;
}

bool Checkout::is_shallow() const {
  std::error_code ignored;
  return fs::exists(common_dir / "shallow", ignored);
}

std::string Checkout::head() const {
  constexpr std::string_view prefix = "ref: ";
  std::string head = read_pointer(common_dir / "HEAD");
  if (head.starts_with(prefix)) {
    const std::string branch = head.substr(prefix.size());
    head = read_pointer(common_dir / branch);
    head = head.empty() ? packed_commit(common_dir / "packed-refs", branch) : head;
  }
  return is_commit_hash(head) ? head : "";
}

KnownRoot KnownRoot::load(const fs::path& cache, const Checkout& checkout) {
  try {
    const std::string text = cache.empty() ? "" : read_pointer(known_root_file(cache, checkout));
    if (text.size() == 2 * hash_digits && std::ranges::all_of(text, io::is_hex)) {
      return {text.substr(0, hash_digits), text.substr(hash_digits)};
    }
    return {};
  } catch (const Error&) {
    return {};
  }
}

void KnownRoot::save(const fs::path& cache, const Checkout& checkout) const {
  try {
    if (!cache.empty()) {
      io::File::create(known_root_file(cache, checkout)).write(commit + root);
    }
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): the next run walks the history again
  }
}

bool is_commit_hash(std::string_view text) {
  return text.size() == hash_digits &&
         std::ranges::all_of(text, [](char c) { return io::is_hex(c) && !io::is_upper(c); });
}

} // namespace annals::repo
