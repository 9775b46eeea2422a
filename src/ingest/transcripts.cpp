#include "ingest/steps.hpp"

#include "ingest/capture.hpp"
#include "ingest/identify.hpp"

#include <algorithm>
#include <atomic>

namespace annals::ingesting {
namespace {

struct SessionWork {
  std::string id;
  std::vector<SourceFile*> files;
  std::uint64_t pending_bytes = 0;
  std::atomic<std::size_t> jobs_left = 0;
  std::once_flag once;
  std::unique_ptr<SessionClaims> claims;
};

/// The files of one thread.
struct ThreadJob {
  SessionWork* session = nullptr;
  std::vector<SourceFile*> files;
  std::vector<SourceFile*> stored_files; ///< By an earlier round.
  std::uint64_t bytes = 0;
};

/// One round of work: a job for each main thread that is pending, or if there is none, for each sub-agent.
class Round {
public:
  explicit Round(SourceFiles& sources)
      : of_main_threads_(
            std::ranges::any_of(sources, [](const SourceFile& file) { return file.is_pending() && file.is_main(); })) {
    std::vector<SourceFile*> files;
    for (SourceFile& file : sources) {
      if (!file.identity.session_id.empty() && !file.identity.is_refused()) {
        files.push_back(&file);
      }
    }
    const auto session_of = [](const SourceFile* file) { return std::string_view(file->identity.session_id); };
    std::ranges::stable_sort(files, {}, session_of);
    for (auto first = files.begin(); first != files.end();) {
      const auto end = std::ranges::upper_bound(first, files.end(), session_of(*first), {}, session_of);
      add_session({first, end});
      first = end;
    }
    // The largest sessions go first, so that no core is left alone with one at the end. A session's jobs stay together,
    // so that its claims are freed early.
    std::ranges::stable_sort(jobs_, std::greater(), [](const ThreadJob& job) { return job.session->pending_bytes; });
  }

  [[nodiscard]] bool empty() const { return jobs_.empty(); }

  /// A file may have turned out to be of a thread that an earlier round has stored from other files, and must be
  /// compared with those records. A dry run has not kept them, so it takes the other files again.
  void recall_earlier_rounds(IngestRun& run) {
    for (ThreadJob& job : jobs_) {
      if (!job.stored_files.empty() && !run.options.dry_run) {
        run.writer.finish();
        run.stored.refresh(job.session->id);
        continue;
      }
      for (SourceFile* file : job.stored_files) {
        file->result = {};
        job.files.push_back(file);
      }
    }
  }

  void run(IngestRun& run, const std::map<std::string, std::string>& thread_sessions,
           const std::map<std::string, bool>& sidecars) {
    const std::vector<std::span<const ThreadJob>> batches = in_batches();
    run.pool.in_parallel(batches.size(), [&](std::size_t index, Worker& worker) {
      for (const ThreadJob& job : batches[index]) {
        run_job(job, run, worker, {thread_sessions, sidecars});
      }
    });
  }

private:
  /// Small jobs go to a worker together. Otherwise the workers would take turns in one session, and wait for its
  /// claims.
  [[nodiscard]] std::vector<std::span<const ThreadJob>> in_batches() const {
    constexpr std::uint64_t batch_bytes = std::uint64_t{512} << 10;
    constexpr std::size_t max_batch_jobs = 64;
    std::vector<std::span<const ThreadJob>> batches;
    for (std::span<const ThreadJob> rest = jobs_; !rest.empty(); rest = rest.subspan(batches.back().size())) {
      std::size_t count = 0;
      for (std::uint64_t bytes = 0; count < std::min(rest.size(), max_batch_jobs) && bytes < batch_bytes; ++count) {
        bytes += rest[count].bytes;
      }
      batches.push_back(rest.first(count));
    }
    return batches;
  }

  void run_job(const ThreadJob& job, IngestRun& run, Worker& worker, ThreadCapture::Context context) const {
    SessionWork& session = *job.session;
    const auto make_claims = [&] {
      session.claims = std::make_unique<SessionClaims>(session.id, session.files, run, worker);
    };
    if (!of_main_threads_) { // Sub-agents share their session's claims, made before any of its files changes.
      std::call_once(session.once, make_claims);
    }
    context.claims = [&]() -> const SessionClaims& {
      if (of_main_threads_) {
        std::erase_if(session.files, [&](const SourceFile* file) {
          return file->identity.session_id != session.id || file->identity.is_refused();
        });
        make_claims();
      }
      return *session.claims;
    };
    ThreadCapture(run, worker, std::move(context)).capture(job.files);
    for (SourceFile* file : job.files) {
      run.count_bytes(file->bytes_to_count, file->bytes_to_count);
    }
    if (--session.jobs_left == 0) {
      session.claims.reset();
    }
  }

  void add_session(std::vector<SourceFile*> files) {
    std::map<std::string_view, ThreadJob> threads;
    for (SourceFile* file : files) {
      if (file->is_pending() && file->is_main() == of_main_threads_) {
        ThreadJob& job = threads[file->identity.agent_id];
        job.files.push_back(file);
        job.bytes += file->stamp.size;
      }
    }
    if (threads.empty()) {
      return;
    }
    for (SourceFile* file : files) {
      if (std::holds_alternative<IngestReport::Captured>(file->result) && threads.contains(file->identity.agent_id)) {
        threads.at(file->identity.agent_id).stored_files.push_back(file);
      }
    }
    SessionWork& session = sessions_.emplace_back();
    session.id = files.front()->identity.session_id;
    session.files = std::move(files);
    session.jobs_left = threads.size();
    for (auto& [agent, job] : threads) {
      job.session = &session;
      session.pending_bytes += job.bytes;
      jobs_.push_back(std::move(job));
    }
    std::ranges::stable_sort(std::span(jobs_).last(threads.size()), std::greater(), &ThreadJob::bytes);
  }

  bool of_main_threads_;
  std::deque<SessionWork> sessions_;
  std::vector<ThreadJob> jobs_;
};

} // namespace

void read_heads(SourceFiles& sources, store::WorkerPool& pool) {
  pool.in_batches(sources.size(), [&](std::size_t index, Worker& worker) {
    fail_on_error(sources[index], pool, [&] { read_head(sources[index], worker.parser()); });
  });
}

void ingest_transcripts(SourceFiles& sources, const std::map<std::string, bool>& sidecars, IngestRun& run) {
  const std::map<std::string, std::string> thread_sessions = sessions_of_threads(sources, run);
  for (SourceFile& file : sources) {
    if (file.is_pending() && (file.identity.is_refused() || thread_sessions.contains(file.identity.agent_id))) {
      identify(file, thread_sessions, run.pool.worker());
    }
    file.bytes_to_count = file.is_pending() ? file.stamp.size : 0;
    run.expect_bytes(file.bytes_to_count);
  }
  if (!run.requests.empty()) {
    std::set<std::string> session_ids;
    for (const SourceFile& file : sources) {
      session_ids.insert(file.identity.session_id);
    }
    run.requests.expand_prefixes(session_ids);
  }
  while (true) {
    Round round(sources);
    if (round.empty()) {
      break;
    }
    round.recall_earlier_rounds(run);
    round.run(run, thread_sessions, sidecars);
  }
}

} // namespace annals::ingesting
