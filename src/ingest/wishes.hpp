// What a person has asked the destination to take beyond its own: `--adopt`, `adopt_projects` and `--claim`.
#pragma once

#include "transcript/harness.hpp"

#include <mutex>

namespace annals::recovery {

/// All that an orphaned session can be named by.
struct OrphanNames {
  std::string session_id;
  transcript::Names names;             ///< Its projects and directories.
  transcript::Names first_directories; ///< Where its threads began. A folder above one names it too.
  transcript::Names directory_hashes;
};

/// After `know_sessions`, safe to share between threads.
class Wishes {
public:
  Wishes(const std::vector<std::string>& adopt, const std::vector<std::string>& adopt_projects,
         const std::vector<std::string>& claim);

  [[nodiscard]] bool empty() const { return adoptions_.empty() && claims_.empty(); }
  /// Lets the beginning of an id stand for one of `session_ids`. Throws Error("ambiguous-target").
  void know_sessions(const std::set<std::string>& session_ids);

  [[nodiscard]] bool adopts(const OrphanNames& orphan);
  [[nodiscard]] bool claims(const std::string& session_id) const;
  void note_stored(const std::string& session_id);

  /// For the end of the run: the flags that took nothing.
  [[nodiscard]] std::vector<std::string> notices() const;

private:
  struct Wish {
    std::string typed;
    std::string session_id;
    transcript::Names spellings;
    bool must_match = true;
    bool matched = false;
  };

  static Wish adoption(const std::string& typed, bool is_flag);

  std::mutex mutex_;
  std::vector<Wish> adoptions_;
  std::vector<Wish> claims_;
};

} // namespace annals::recovery
