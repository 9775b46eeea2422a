// Finding a working tree and its remembered key without libgit2, whose start-up alone takes 5 ms.
#pragma once

#include "io/file.hpp"

namespace annals::repo {

struct Checkout {
  fs::path root;       ///< The top of the working tree.
  fs::path common_dir; ///< The main worktree's git folder.

  /// The checkout that holds `path`; nothing if there is none or `path` is gone.
  /// Throws Error("repository-unreadable") when that cannot be told.
  static std::optional<Checkout> holding(const fs::path& path);
  /// As `holding`, but throws Error("not-a-repository") in place of nothing.
  static Checkout require(const fs::path& path);

  /// This one, the main one, and the linked ones that git still lists, unless another repository is there by now.
  [[nodiscard]] std::vector<fs::path> working_trees() const;
  [[nodiscard]] bool is_shallow() const;
  /// The commit at the main worktree's HEAD, or empty if git's plain files do not give it.
  [[nodiscard]] std::string head() const;
};

/// The root commit that was last found from some commit of a checkout. Commits never change, so it stays true.
struct KnownRoot {
  std::string commit;
  std::string root;

  static KnownRoot load(const fs::path& cache, const Checkout& checkout);
  /// Does nothing if `cache` is empty, does not exist or cannot be written.
  void save(const fs::path& cache, const Checkout& checkout) const;
};

/// Forty lower-case hex digits.
bool is_commit_hash(std::string_view text);

} // namespace annals::repo
