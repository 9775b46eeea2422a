// The repositories that a session was found to be ambiguous between. Without this memory, deleting one of them would
// hand the session to the other.
#pragma once

#include "store/home.hpp"

#include <map>
#include <mutex>

namespace annals::recovery {

/// Each owner, with the path of its repository if that may be kept.
using NamedOwners = std::map<std::string, std::string>;

/// Safe to share between threads. An empty `agent_id` stands for the whole session.
class Ambiguities {
public:
  explicit Ambiguities(const store::Home& home);

  /// What earlier runs have saved.
  [[nodiscard]] NamedOwners find(const std::string& session_id, const std::string& agent_id) const;
  void add(const std::string& session_id, const std::string& agent_id, const NamedOwners& owners);
  /// Durably. Throws Error("write-failed").
  void save() const;

private:
  [[nodiscard]] NamedOwners read(const std::string& name) const;

  fs::path folder_;
  std::vector<std::string> saved_names_;
  std::mutex mutex_;
  std::map<std::string, NamedOwners> added_; ///< By the name of their file.
};

} // namespace annals::recovery
