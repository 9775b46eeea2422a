// What the steps of one ingest share.
#pragma once

#include "corpus/crew.hpp"
#include "corpus/intake.hpp"
#include "ingest/source_cache.hpp"
#include "ingest/votes.hpp"

#include <variant>

namespace annals::recovery {

using corpus::Worker;

/// One transcript file on its way through the run.
struct Source : FoundFile {
  Note note;
  transcript::Evidence evidence;
  bool complete = false; ///< Whether `evidence` is of the whole file.
  transcript::Identity identity;
  std::uint64_t bytes_to_count = 0; ///< What the progress still expects of it.
  std::variant<std::monostate, IngestReport::Captured, IngestReport::Skipped, IngestReport::Orphan,
               IngestReport::Failed>
      result;

  [[nodiscard]] bool is_pending() const { return result.index() == 0; }
  [[nodiscard]] bool is_main() const { return identity.agent_id.empty(); }
  [[nodiscard]] transcript::Location location() const {
    return transcript::harness_named(evidence.harness)->locate(path, identity);
  }
};

/// What the destination had of a session before the run wrote anything.
struct Holdings {
  bool forgotten = false;
  std::map<std::string, std::vector<store::StoredRecord>> by_subject;
  std::map<std::string, std::string> digests; ///< By record id, each with its file's stamp.
  std::optional<std::string> adopted_project;

  /// Whether the record that held all of the noted file is here, as it was then.
  [[nodiscard]] bool covers(const Note& note) const;
  [[nodiscard]] std::vector<store::StoredRecord> of(const std::string& subject) const;
};

/// Its functions are safe to call from any thread.
class Run {
public:
  Run(const IngestOptions& chosen, const store::Home& stores, const corpus::Destination& into);

  const IngestOptions& options;
  const store::Home& home;
  const corpus::Destination& destination;
  store::Writer writer;
  SourceCache cache;
  Votes votes;
  std::vector<std::string> other_stores;
  corpus::Crew crew;

  /// Read from the store on first use, which comes before the session's first write.
  const Holdings& holdings(const std::string& session_id);

  void note_adoption(const std::string& name);
  void note_outcome(const corpus::Outcome& outcome);
  /// Damaged and healed records, and names to adopt that matched nothing. For the end of the run.
  [[nodiscard]] std::vector<std::string> notices(const std::map<std::string, std::string>& unwritten) const;

  void expect_bytes(std::uint64_t bytes) { bytes_expected_ += bytes; }
  /// Counts at most `left` of `bytes` as done, and takes them off `left`.
  void count_bytes(std::uint64_t bytes, std::uint64_t& left);

private:
  std::mutex mutex_;
  std::map<std::string, Holdings> holdings_;
  std::map<fs::path, std::string> damage_;
  std::set<fs::path> healed_;
  std::set<std::string> adopted_names_;
  std::uint64_t bytes_expected_ = 0;
  std::uint64_t bytes_done_ = 0;
};

/// The `reason` under which a file's failure is reported. Rethrows an error that is not one file's.
std::string failure_reason(const Error& error);

} // namespace annals::recovery
