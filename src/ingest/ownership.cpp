#include "ingest/ownership.hpp"

namespace annals::recovery {

Placement place(const Claims& claims, const std::string& key) {
  using Verdict = Placement::Verdict;
  const auto decided_by = [&](const Owners& owners, const char* via) -> Placement {
    if (owners.size() > 1) {
      return {Verdict::ambiguous, via};
    }
    return {*owners.begin() == key ? Verdict::ours : Verdict::elsewhere, via, *owners.begin()};
  };
  if (!claims.session_votes.empty()) {
    // A folder that is gone by now must not hand the session to the other repository it visited.
    Owners votes = claims.session_votes;
    votes.insert(claims.stored_votes.begin(), claims.stored_votes.end());
    return decided_by(votes, "session-cwd");
  }
  if (claims.holders.size() == 1) {
    return decided_by(claims.holders, "store");
  }
  if (!claims.unnamed_main_votes.empty() && claims.unnamed_main_votes != claims.file_votes) {
    return decided_by(claims.unnamed_main_votes, "session-cwd");
  }
  if (!claims.file_votes.empty()) {
    return decided_by(claims.file_votes, "file-cwd");
  }
  if (claims.commit_is_ours) {
    return decided_by({key}, "recorded-commit");
  }
  if (claims.hash_is_ours) {
    return decided_by({key}, "project-hash");
  }
  return claims.adopted ? decided_by({key}, "adopted") : Placement{};
}

} // namespace annals::recovery
