// Whose a transcript is. Policy only: everything here is plain values.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace annals::recovery {

/// Root commits. A repository that has none stands here under some other name of its own.
using Owners = std::set<std::string>;

struct Claims {
  Owners session_votes;      ///< Where the directories of the session's main thread lie.
  Owners stored_votes;       ///< Where they lay when the session was stored, if one of them has no vote today.
  Owners holders;            ///< The stores that hold the session, other than by adoption.
  Owners unnamed_main_votes; ///< As `session_votes`, for a main thread that lies on disk but is not a source.
  Owners file_votes;         ///< Where the file's own directories lie.
  bool commit_is_ours = false;
  bool hash_is_ours = false; ///< Its directory's hash is that of one of the destination's working trees.
  bool adopted = false;
};

struct Placement {
  enum class Verdict : std::uint8_t { ours, elsewhere, ambiguous, orphan };

  Verdict verdict = Verdict::orphan;
  std::string via;
  std::string owner;
};

/// Takes the first step that gives an answer. `key` is the destination's.
Placement place(const Claims& claims, const std::string& key);

} // namespace annals::recovery
