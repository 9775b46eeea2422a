#pragma once

#include "corpus/destination.hpp"
#include "ingest/ownership.hpp"
#include "transcript/harness.hpp"

#include <mutex>

namespace annals::recovery {

/// What a harness that records no directory has in its place.
std::string directory_hash(std::string_view directory);

/// Asks this machine about recorded directories and commits, once each. Safe to share between threads.
class Votes {
public:
  explicit Votes(const corpus::Destination& destination) : destination_(destination) {}

  /// The repositories that `directories` lie in today.
  Owners of(const transcript::Names& directories);
  /// Whether one of `directories` has no vote, as when it is gone.
  bool has_silent(const transcript::Names& directories);
  /// Whether the destination has `commit`, and it descends from the destination's key.
  bool is_our_commit(const std::string& commit);
  /// Whether there are `hashes`, and each is of the path of one of the destination's working trees.
  bool are_our_hashes(const transcript::Names& hashes);

private:
  std::string vote_of(const std::string& directory);

  const corpus::Destination& destination_;
  std::mutex mutex_;
  std::optional<repo::Repository> repository_;
  std::map<std::string, std::string> by_directory_;
  std::map<fs::path, std::string> by_checkout_;
  std::map<std::string, bool> commits_;
  transcript::Names tree_hashes_;
};

} // namespace annals::recovery
