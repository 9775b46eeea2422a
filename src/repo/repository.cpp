#include "repo/repository.hpp"

#include "io/text.hpp"
#include "repo/config.hpp"
#include "repo/libgit2.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

namespace annals::repo {
namespace {

using Commit = std::unique_ptr<git_commit, void (*)(git_commit*)>;

/// Null if it cannot be read.
Commit commit_of(git_repository* repository, const git_oid& id) {
  git_commit* commit = nullptr;
  return {git().commit_lookup(&commit, repository, &id) == 0 ? commit : nullptr, git().commit_free};
}

void check(int status, const Checkout& checkout) {
  if (status >= 0) {
    return;
  }
  const git_error* error = git().error_last();
  std::string cause = error != nullptr ? error->message : "unknown error";
  if (status == GIT_EOWNER || io::contains(cause, "safe.directory")) {
    cause = "it belongs to another user; if you trust it, add it to git's safe.directory setting";
  } else if (io::contains(io::lowered(cause), "objectformat") || io::contains(cause, "sha256")) {
    cause = "it uses SHA-256 object names, and only SHA-1 repositories are supported";
  }
  throw Error("repository-unreadable",
              fmt::format("cannot read the repository at {}: {}", checkout.root.string(), cause));
}

std::string hex_of(const git_oid& id) {
  return git().oid_tostr_s(&id);
}

std::string configured_key(const Checkout& checkout) {
  std::string key = load_history_config(checkout.root).root_commit;
  if (key.empty()) {
    throw Error("shallow-clone",
                fmt::format("{} is a shallow clone, so its root commit is unknown; run `git fetch --unshallow`, or set "
                            "root_commit in .annals/history.json",
                            checkout.root.string()));
  }
  return key;
}

} // namespace

Repository::Repository(Checkout checkout) : checkout_(std::move(checkout)) {
  git_repository* handle = nullptr;
  check(git().repository_open_ext(&handle, checkout_.root.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr), checkout_);
  handle_.reset(handle, git().repository_free);
}

std::string Repository::key(const fs::path& cache) const {
  if (checkout_.is_shallow()) {
    return configured_key(checkout_);
  }
  std::shared_ptr<git_repository> main = handle_;
  if (git().repository_is_worktree(handle_.get()) != 0) {
    git_repository* opened = nullptr;
    check(git().repository_open_bare(&opened, checkout_.common_dir.c_str()), checkout_);
    main.reset(opened, git().repository_free);
    // A bare clone's HEAD may name a branch that was never made.
    main = git().repository_head_unborn(opened) == 1 ? handle_ : main;
  }
  if (git().repository_head_unborn(main.get()) == 1) {
    throw Error("empty-repository",
                fmt::format("{} has no commit yet, and a store is named by the first; commit something",
                            checkout_.root.string()));
  }
  git_oid id;
  check(git().reference_name_to_id(&id, main.get(), "HEAD"), checkout_);

  const KnownRoot known = KnownRoot::load(cache, checkout_);
  KnownRoot found{hex_of(id), known.root};
  while (hex_of(id) != known.commit) {
    const Commit commit = commit_of(main.get(), id);
    check(commit ? GIT_OK : GIT_ERROR, checkout_);
    if (git().commit_parentcount(commit.get()) == 0) {
      found.root = hex_of(id);
      break;
    }
    id = *git().commit_parent_id(commit.get(), 0);
  }
  if (found.commit != known.commit) {
    found.save(cache, checkout_);
  }
  return found.root;
}

bool Repository::has_descendant(const std::string& commit, const std::string& key) const {
  git_oid id;
  git_oid root;
  if (!is_commit_hash(io::lowered(commit)) || git().oid_fromstr(&id, commit.c_str()) != 0 ||
      git().oid_fromstr(&root, key.c_str()) != 0 || !commit_of(handle_.get(), id)) {
    return false;
  }
  return git().oid_equal(&id, &root) != 0 || git().graph_descendant_of(handle_.get(), &id, &root) == 1;
}

bool Repository::has_root(const std::string& commit) const {
  git_oid id;
  git_oid head;
  if (!is_commit_hash(commit) || git().oid_fromstr(&id, commit.c_str()) != 0 ||
      git().reference_name_to_id(&head, handle_.get(), "HEAD") != 0) {
    return false;
  }
  const Commit found = commit_of(handle_.get(), id);
  return found && git().commit_parentcount(found.get()) == 0 && has_descendant(hex_of(head), commit);
}

GitIdentities Repository::identities() const {
  GitIdentities identities;
  git_config* opened = nullptr;
  check(git().repository_config_snapshot(&opened, handle_.get()), checkout_);
  const std::shared_ptr<git_config> config(opened, git().config_free);
  const auto add = [](const git_config_entry* entry, void* payload) {
    auto& found = *static_cast<GitIdentities*>(payload);
    if (entry->value != nullptr &&
        io::is_listed(entry->name, "user.name user.email author.name author.email committer.name committer.email")) {
      (std::string_view(entry->name).ends_with(".name") ? found.names : found.emails).emplace(entry->value);
    }
    return 0;
  };
  check(git().config_foreach(config.get(), add, &identities), checkout_);
  for (const char* variable :
       {"GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL", "EMAIL"}) {
    if (const char* value = std::getenv(variable)) {
      (std::string_view(variable).ends_with("NAME") ? identities.names : identities.emails).emplace(value);
    }
  }
  return identities;
}

std::string key_of(const Checkout& checkout, const fs::path& cache) {
  if (checkout.is_shallow()) {
    return configured_key(checkout);
  }
  const KnownRoot known = KnownRoot::load(cache, checkout);
  return !known.commit.empty() && known.commit == checkout.head() ? known.root : Repository(checkout).key(cache);
}

} // namespace annals::repo
