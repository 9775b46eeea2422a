// The threads of one run, each with its own parser and redactor.
#pragma once

#include "redact/redactor.hpp"

#include <annals/output.hpp>

#include <atomic>
#include <mutex>
#include <shared_mutex>

namespace annals::store {

/// One thread's parser and redactors. The rules are compiled when the first redactor is needed.
class Worker {
public:
  Worker(const redact::RuleSet& rules, const hash::Hmac& tag_key, redact::LearnedValues& learned)
      : rules_(rules), tag_key_(tag_key), learned_(learned) {}

  json::Parser& parser() { return parser_ ? *parser_ : parser_.emplace(); }
  redact::Redactor& redactor();
  /// A redactor for other `rules`, valid until a call with different rules. Null gives the usual redactor.
  redact::Redactor& redactor(const redact::RuleSet* rules);
  /// `text` as a report may show it: unchanged, unless it holds a secret.
  std::string shown(const std::string& text);
  /// Frees the memory that the longest line so far has taken. No reference to the parser or a redactor may be in use.
  void release();

private:
  const redact::RuleSet& rules_;
  const hash::Hmac& tag_key_;
  redact::LearnedValues& learned_;
  std::optional<json::Parser> parser_;
  std::optional<redact::Redactor> redactor_;
  const redact::RuleSet* other_rules_ = nullptr;
  std::optional<redact::Redactor> other_redactor_;
};

class WorkerPool {
public:
  using Job = std::function<void(std::size_t index, Worker&)>;

  /// With a `size` of 0, a worker for each core.
  WorkerPool(const redact::RuleSet& rules, const hash::Hmac& tag_key, redact::LearnedValues& learned, unsigned size);

  void in_parallel(std::size_t count, const Job& job);
  /// As `in_parallel`, for jobs so short that handing them out one by one would cost as much as they do.
  void in_batches(std::size_t count, const Job& job);
  /// Runs one job for each size in `bytes`, largest first, so that no core is left alone with a large job at the end.
  void by_size(const std::vector<std::uint64_t>& bytes, const OnProgress& on_progress, const Job& job);
  /// Called by a job to run `step`, which reads one file. If memory runs out, another file's long line may be the
  /// cause, so `step` is run again while the other jobs wait. Throws Error("out-of-memory") if it fails then too. The
  /// job must hold no reference to a parser or a redactor.
  void with_enough_memory(const std::function<void()>& step);
  /// Called by a job. True if some worker has nothing left to do.
  [[nodiscard]] bool has_idle_worker() const { return unfinished_ < workers_.size(); }
  /// A worker for the calling thread to use while no job runs.
  Worker& worker() { return *workers_.front(); }

private:
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<std::size_t> unfinished_ = 0;
  std::mutex entry_;          ///< Held by a job that needs all the memory, so that no other job starts.
  std::shared_mutex running_; ///< Shared by the jobs that run.
};

} // namespace annals::store
