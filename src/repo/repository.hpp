// A repository's identity, through libgit2.
#pragma once

#include "repo/checkout.hpp"

#include <memory>
#include <set>

struct git_repository;

namespace annals::repo {

/// The user, author and committer of every configuration level and of the environment.
struct GitIdentities {
  std::set<std::string> names;
  std::set<std::string> emails;
};

/// For one thread at a time.
class Repository {
public:
  /// Throws Error("repository-unreadable").
  explicit Repository(Checkout checkout);

  [[nodiscard]] const Checkout& checkout() const { return checkout_; }

  /// The root commit reached by first parents from the main worktree's HEAD. `cache` shortens the walk.
  /// Throws Error("empty-repository"), or Error("shallow-clone") unless history.json gives `root_commit`.
  [[nodiscard]] std::string key(const fs::path& cache) const;

  /// Whether `commit` is here, and is `key` or descends from it.
  [[nodiscard]] bool has_descendant(const std::string& commit, const std::string& key) const;

  /// Whether `commit` has no parent, and HEAD descends from it.
  [[nodiscard]] bool has_root(const std::string& commit) const;

  [[nodiscard]] GitIdentities identities() const;

private:
  Checkout checkout_;
  std::shared_ptr<git_repository> handle_;
};

/// As Repository::key, without starting libgit2 when HEAD has not moved since the key was last found.
std::string key_of(const Checkout& checkout, const fs::path& cache);

} // namespace annals::repo
