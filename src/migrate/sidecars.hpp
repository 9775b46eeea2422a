#pragma once

#include "io/tree.hpp"
#include "transcript/harness.hpp"

namespace annals::migration {

/// Claude Code's `agent-<id>.meta.json` files below some roots, found by name alone.
class Sidecars {
public:
  /// Adds to `notices` what it could not search.
  Sidecars(const std::vector<fs::path>& roots, std::vector<std::string>& notices);

  /// Empty unless exactly one file has the agent's name, and it gives a depth.
  [[nodiscard]] transcript::Lineage lineage_of(const std::string& agent_id, io::JsonParser& parser) const;

private:
  std::multimap<std::string, fs::path> by_name_;
};

} // namespace annals::migration
