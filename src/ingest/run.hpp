// What the steps of one ingest share.
#pragma once

#include "corpus/intake.hpp"
#include "ingest/source_cache.hpp"
#include "ingest/votes.hpp"

#include <variant>

namespace annals::recovery {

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
  std::map<std::string, std::string> digests; ///< By record id.
  std::optional<std::string> adopted_project;

  /// Whether the record that held all of the noted file is here, as it was then.
  [[nodiscard]] bool covers(const Note& note) const;
  [[nodiscard]] std::vector<store::StoredRecord> of(const std::string& subject) const;
};

/// One thread's tools. The rules are compiled when the first redactor is needed.
class Worker {
public:
  explicit Worker(const corpus::Destination& destination) : destination_(destination) {}

  io::JsonParser& parser() { return parser_; }
  redact::Redactor& redactor();
  /// `text` as a report may show it: unchanged, unless it holds a secret.
  std::string shown(const std::string& text);

private:
  const corpus::Destination& destination_;
  io::JsonParser parser_;
  std::optional<redact::Redactor> redactor_;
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

  void in_parallel(std::size_t count, const std::function<void(std::size_t, Worker&)>& job);
  /// The calling thread's tools, outside `in_parallel`.
  Worker& worker() { return *workers_.front(); }

  /// Read from the store on first use, which comes before the session's first write.
  const Holdings& holdings(const std::string& session_id);

  void note_adoption(const std::string& name);
  /// Damaged records, and names to adopt that matched nothing. For the end of the run.
  [[nodiscard]] std::vector<std::string> notices() const;

  void expect_bytes(std::uint64_t bytes) { bytes_expected_ += bytes; }
  /// Counts at most `left` of `bytes` as done, and takes them off `left`.
  void count_bytes(std::uint64_t bytes, std::uint64_t& left);

private:
  std::vector<std::unique_ptr<Worker>> workers_;
  std::mutex mutex_;
  std::map<std::string, Holdings> holdings_;
  std::set<std::string> damage_;
  std::set<std::string> adopted_names_;
  std::uint64_t bytes_expected_ = 0;
  std::uint64_t bytes_done_ = 0;
};

/// The `reason` under which a file's failure is reported. Rethrows an error that is not one file's.
std::string failure_reason(const Error& error);

} // namespace annals::recovery
