// The one place that says which threads a session has, and which records or files make up each thread.
#pragma once

#include "store/sessions/transcript_set.hpp"

namespace annals::store {

struct StoredSession {
  std::string id; ///< Empty if only a damaged record was named.
  /// The session's own key, then the key of each sub-agent that other sub-agents may be filed under.
  std::vector<std::string> keys;
  Contents contents;
};

/// The session that `name` identifies, by its own id or that of a record or sub-agent. Throws as `find_target` does.
StoredSession session_named(const Store& store, std::string_view typed);
/// The session that `choice` names, and the store that has it.
std::pair<Store, StoredSession> stored_session(const TranscriptChoice& choice);
/// The session with this id or, for a sub-agent's id, the sub-agent's session. The session need not be stored.
StoredSession session_with_id(const Store& store, const std::string& id);

/// A sub-agent that runs as a thread of its own may name only its parent, and is then filed under the parent's id as if
/// that were a session. Once all such sub-agents are added, `session_of` gives the real session.
class Ancestry {
public:
  Ancestry() = default;
  explicit Ancestry(const Contents& contents);

  /// Ignores a thread that is not such a sub-agent.
  void add(std::string_view harness, const std::string& session_id, const std::string& agent_id);
  [[nodiscard]] const std::string& session_of(const std::string& filed_under) const;
  [[nodiscard]] const std::string& session_of(const RecordInfo& info) const {
    return info.agent_id.empty() ? info.session_id : session_of(info.session_id);
  }

private:
  std::map<std::string, std::string> above_;
};

/// The current state of the main thread, or of one sub-agent.
struct Thread {
  std::string agent_id;
  /// Indices into the TranscriptSet: one transcript, or a chain in which each continues the one before.
  std::vector<std::size_t> parts;
  Target target; ///< Reads all the parts. Its notices name the copies and the lines that are left out.
  std::string title;
};

/// The threads of a single-session set, the main thread first. Of several copies of a thread, the one that ends last is
/// chosen, unless it has no conversation. A tie goes to the copy that was written last.
std::vector<Thread> threads_of(TranscriptSet& set);

/// Chooses as `threads_of` does among `copies`, which are transcripts of one thread. `copies` must not be empty.
Thread thread_among(TranscriptSet& set, std::vector<std::size_t> copies);

/// The transcript that another one continues, according to the latter's header.
struct Base {
  harness::Chains::Link link;
  std::optional<std::size_t> transcript; ///< The base's index in the set, if the set has it.
};
/// Nothing for a transcript that continues no other.
std::optional<Base> base_of(const TranscriptSet& set, std::size_t index);
/// How many bytes of `base` come before the end of `link`.
std::uint64_t continued_bytes(const Transcript& base, const harness::Chains::Link& link);
/// What became of a transcript whose thread went on in another.
struct LeftOut {
  std::uint64_t copied_bytes = 0; ///< The other has these too.
  std::uint64_t undone_from = os::to_the_end;
};
/// By path: the earlier parts of chains, and the states of a file before its harness cut it.
std::map<fs::path, LeftOut> left_out_in(TranscriptSet& set);
/// Adds to `contents` the records of other sessions that its records continue, as a fork continues its origin.
void add_bases(const Store& store, Contents& contents);

} // namespace annals::store
