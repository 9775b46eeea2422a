#include "repo/repository.hpp"

#include "io/handle.hpp"
#include "io/text.hpp"
#include "repo/config.hpp"

#include <annals/error.hpp>

#include <fmt/core.h>
#include <git2.h>

#include <array>
#include <mutex>

namespace annals::repo {
namespace {

using Commit = io::Handle<git_commit, git_commit_free>;

void start_libgit2() {
  static std::once_flag started;
  std::call_once(started, [] {
    git_libgit2_init();
    // None of these changes how commits are read, but libgit2 refuses a repository that uses an unlisted one.
    std::array extensions{"worktreeconfig", "partialclone", "preciousobjects", "relativeworktrees"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    git_libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
  });
}

void check(int status, const Checkout& checkout) {
  if (status >= 0) {
    return;
  }
  const git_error* error = git_error_last();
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
  return git_oid_tostr_s(&id);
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
  start_libgit2();
  git_repository* handle = nullptr;
  check(git_repository_open_ext(&handle, checkout_.root.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr), checkout_);
  handle_.reset(handle, git_repository_free);
}

std::string Repository::key(const fs::path& cache) const {
  if (checkout_.is_shallow()) {
    return configured_key(checkout_);
  }
  std::shared_ptr<git_repository> main = handle_;
  if (git_repository_is_worktree(handle_.get()) != 0) {
    git_repository* opened = nullptr;
    check(git_repository_open_bare(&opened, checkout_.common_dir.c_str()), checkout_);
    main.reset(opened, git_repository_free);
    // A bare clone's HEAD may name a branch that was never made.
    main = git_repository_head_unborn(opened) == 1 ? handle_ : main;
  }
  if (git_repository_head_unborn(main.get()) == 1) {
    throw Error("empty-repository",
                fmt::format("{} has no commit yet, and a store is named by the first; commit something",
                            checkout_.root.string()));
  }
  git_oid id;
  check(git_reference_name_to_id(&id, main.get(), "HEAD"), checkout_);

  const KnownRoot known = KnownRoot::load(cache, checkout_);
  KnownRoot found{hex_of(id), known.root};
  while (hex_of(id) != known.commit) {
    git_commit* looked_up = nullptr;
    check(git_commit_lookup(&looked_up, main.get(), &id), checkout_);
    const Commit commit(looked_up);
    if (git_commit_parentcount(commit.get()) == 0) {
      found.root = hex_of(id);
      break;
    }
    id = *git_commit_parent_id(commit.get(), 0);
  }
  if (found.commit != known.commit) {
    found.save(cache, checkout_);
  }
  return found.root;
}

bool Repository::has_descendant(const std::string& commit, const std::string& key) const {
  git_oid id;
  git_oid root;
  git_commit* looked_up = nullptr;
  if (!is_commit_hash(io::lowered(commit)) || git_oid_fromstr(&id, commit.c_str()) != 0 ||
      git_oid_fromstr(&root, key.c_str()) != 0 || git_commit_lookup(&looked_up, handle_.get(), &id) != 0) {
    return false;
  }
  const Commit found(looked_up);
  return git_oid_equal(&id, &root) != 0 || git_graph_descendant_of(handle_.get(), &id, &root) == 1;
}

GitIdentities Repository::identities() const {
  GitIdentities identities;
  git_config* opened = nullptr;
  check(git_repository_config_snapshot(&opened, handle_.get()), checkout_);
  const io::Handle<git_config, git_config_free> config(opened);
  const auto add = [](const git_config_entry* entry, void* payload) {
    auto& found = *static_cast<GitIdentities*>(payload);
    if (entry->value != nullptr) {
      (std::string_view(entry->name).ends_with(".name") ? found.names : found.emails).emplace(entry->value);
    }
    return 0;
  };
  check(git_config_foreach_match(config.get(), "^(user|author|committer)\\.(name|email)$", add, &identities),
        checkout_);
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
