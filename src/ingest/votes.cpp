#include "ingest/votes.hpp"

#include "io/text.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::recovery {

namespace {

/// The vote of a directory below a folder that may not be searched, such as a container's /root/app. It may be in
/// another repository or not exist, so it can make a session ambiguous but cannot own one.
constexpr std::string_view out_of_sight = "?";

} // namespace

std::string directory_hash(std::string_view directory) {
  return io::to_hex(io::Sha256().update(directory).digest());
}

std::string Votes::vote_of(const std::string& directory) {
  if (!directory.starts_with('/') || directory.find('\0') != std::string::npos) {
    return {};
  }
  if (std::error_code error; !fs::exists(directory, error) && error == std::errc::permission_denied) {
    return std::string(out_of_sight);
  }
  std::string name = directory;
  try {
    const auto checkout = repo::Checkout::holding(directory);
    if (!checkout) {
      return {};
    }
    name = checkout->common_dir;
    if (checkout->root == destination_.root()) {
      return destination_.key();
    }
    if (!by_checkout_.contains(checkout->root)) {
      by_checkout_.emplace(checkout->root, repo::key_of(*checkout, destination_.key_cache()));
    }
    return by_checkout_.at(checkout->root);
  } catch (const Error&) {
    return name; // Empty, shallow or unreadable: some other owner.
  }
}

Owners Votes::of(const transcript::Names& directories) {
  const std::scoped_lock guard(mutex_);
  Owners owners;
  for (const std::string& directory : directories) {
    const auto [known, added] = by_directory_.try_emplace(directory);
    if (added) {
      known->second = vote_of(directory);
    }
    if (!known->second.empty()) {
      owners.insert(known->second);
    }
  }
  return owners.size() == 1 && *owners.begin() == out_of_sight ? Owners() : owners;
}

bool Votes::has_silent(const transcript::Names& directories) {
  return std::ranges::any_of(directories, [this](const std::string& directory) { return of({directory}).empty(); });
}

bool Votes::are_our_hashes(const transcript::Names& hashes) {
  const std::scoped_lock guard(mutex_);
  if (tree_hashes_.empty() && !hashes.empty()) {
    for (const fs::path& tree : destination_.checkout().working_trees()) {
      tree_hashes_.insert(directory_hash(tree.native()));
    }
  }
  return !hashes.empty() && std::ranges::includes(tree_hashes_, hashes);
}

bool Votes::is_our_commit(const std::string& commit) {
  const std::scoped_lock guard(mutex_);
  const auto [known, added] = commits_.try_emplace(commit);
  if (added && !commit.empty()) {
    const repo::Repository& repository = repository_ ? *repository_ : repository_.emplace(destination_.checkout());
    known->second = repository.has_descendant(commit, destination_.key());
  }
  return known->second;
}

} // namespace annals::recovery
