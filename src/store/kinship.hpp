// Telling the checkouts of one repository from those of two that began as one template.
#pragma once

#include "repo/repository.hpp"
#include "store/checkout_list.hpp"

namespace annals::store {

/// A chain of clones of clones is followed so far.
inline constexpr int max_clone_depth = 4;

/// The root commits of HEAD and of the default branch. None for a shallow clone.
std::set<std::string> roots_of(repo::Repository& repository);

/// The checkouts on this machine that `repository` has as remotes, and shares a root commit with.
std::vector<repo::Repository> cloned_checkouts(repo::Repository& repository);

/// A probe that starts no program: false if `cloned_checkouts` would surely find none.
bool may_be_local_clone(const repo::Checkout& checkout);

/// Its remotes. A checkout that it was cloned from stands for that one's remotes, and a folder that is gone for none.
Remotes remotes_of(repo::Repository& repository, int depth = 0);

bool share_one(const Remotes& some, const Remotes& others);

/// Whether both have remotes, and they share none.
bool are_strangers(const Remotes& some, const Remotes& others);

} // namespace annals::store
