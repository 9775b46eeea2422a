#pragma once

#include "harness/harness.hpp"

namespace annals::ingesting {

/// Calls `visit` with the name and value of each member, for writing and for reading.
template <typename AnyEvidence, typename Visit>
void visit_evidence(AnyEvidence& evidence, const Visit& visit) {
  visit("harness", evidence.harness);
  visit("sessions", evidence.session_ids);
  visit("agents", evidence.agent_ids);
  visit("opens_as_agent", evidence.opens_as_agent);
  visit("opens_damaged", evidence.opens_damaged);
  visit("parent", evidence.parent_thread);
  visit("ancestor", evidence.ancestor_thread);
  visit("commit", evidence.commit);
  visit("first_directory", evidence.first_directory);
  visit("directories", evidence.directories);
  visit("directory_hashes", evidence.directory_hashes);
}

/// Evidence in a quarter of the memory. A run holds every file's evidence until it ends; unpacked, a run over 10,000
/// small files takes 12% more memory in all.
class PackedEvidence {
public:
  PackedEvidence() = default;
  explicit PackedEvidence(const model::Evidence& evidence);

  [[nodiscard]] model::Evidence unpacked() const;
  [[nodiscard]] std::string harness() const;
  bool operator==(const PackedEvidence&) const = default;

private:
  std::string bytes_;
};

} // namespace annals::ingesting
