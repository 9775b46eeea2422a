#pragma once

#include "ingest/session_claims.hpp"

namespace annals::recovery {

/// Runs `step`, and makes an error of the file's own its result.
template <typename Step>
void failing_alone(Source& file, corpus::Crew& crew, const Step& step) {
  try {
    crew.with_enough_memory(step);
  } catch (const Error& error) {
    file.result = IngestReport::Failed{.reason = failure_reason(error), .error = error.what()};
  }
}

/// Takes the files of one thread to their results. Usually there is one; copies are taken one after the other.
class ThreadCapture {
public:
  struct Context {
    /// See `sessions_of_threads`.
    const std::map<std::string, std::string>& thread_sessions;
    /// The sidecars in this run, and whether each is as the cache last saw it.
    const std::map<std::string, bool>& sidecars;
    /// The session's claims, by the evidence of the moment.
    std::function<const SessionClaims&()> claims;
  };

  ThreadCapture(Run& run, Worker& worker, Context context) : run_(run), worker_(worker), context_(std::move(context)) {}

  /// A file that turns out to be another thread's gets that identity and stays pending.
  void capture(std::vector<Source*> files);

private:
  void survey(Source& file);
  bool keeps_identity(Source& file) const;
  void take(Source& file);
  bool leave_if_not_ours(Source& file);
  [[nodiscard]] std::string forgotten_in(const std::string& session_id) const;
  NamedPlaces shown(NamedPlaces owners);
  void remember_ambiguity(const Claims& claims, const SessionClaims& session, const Source& file);
  [[nodiscard]] bool is_known_to_be_stored(const Source& file) const;
  const SessionRules* rules_for(const Source& file);
  /// Returns false, and stores nothing, if the rest of the file turned out to call for other rules.
  bool store(Source& file);
  void describe(const transcript::Location& location, const Source& file, transcript::Outline& outline);
  void note_captured(Source& file, const corpus::Outcome& outcome);

  Run& run_;
  Worker& worker_;
  Context context_;
  corpus::Provenance provenance_;
  transcript::Names other_checkouts_;                               ///< The session's, when it was last placed.
  std::map<std::string, std::vector<store::StoredRecord>> records_; ///< By subject, with this run's.
};

/// Gives `file` the identity that its evidence has by now, and the result that a refusal means.
void identify(Source& file, const std::map<std::string, std::string>& thread_sessions, Worker& worker);

} // namespace annals::recovery
