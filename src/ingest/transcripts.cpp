#include "ingest/transcripts.hpp"

#include "ingest/capture.hpp"
#include "ingest/survey.hpp"

#include <algorithm>

namespace annals::recovery {
namespace {

struct Session {
  std::vector<Source*> files;
  std::once_flag once;
  std::optional<SessionClaims> claims;
};

struct Job {
  std::string session_id;
  Session* session = nullptr;
  std::vector<Source*> files;
  std::uint64_t bytes = 0;
};

/// One round of work: a job for each main thread that is pending, or if there is none, for each sub-agent.
class Wave {
public:
  explicit Wave(std::vector<Source>& sources)
      : mains_(std::ranges::any_of(sources, [](const Source& file) { return file.is_pending() && file.is_main(); })) {
    std::map<std::pair<std::string, std::string>, Job> threads;
    for (Source& file : sources) {
      if (file.identity.session_id.empty() || !file.identity.refusal.empty()) {
        continue;
      }
      Session& session = sessions_[file.identity.session_id];
      session.files.push_back(&file);
      if (file.is_pending() && file.is_main() == mains_) {
        Job& job = threads
                       .try_emplace({file.identity.session_id, file.identity.agent_id},
                                    Job{file.identity.session_id, &session})
                       .first->second;
        job.files.push_back(&file);
        job.bytes += file.stamp.size;
      }
    }
    for (auto& [thread, job] : threads) {
      jobs_.push_back(std::move(job));
    }
    // The largest first, so that no core is left alone with one at the end.
    std::ranges::stable_sort(jobs_, std::greater(), &Job::bytes);
  }

  [[nodiscard]] bool empty() const { return jobs_.empty(); }

  void run(Run& run, const std::map<std::string, std::string>& thread_sessions,
           const std::map<std::string, bool>& sidecars) {
    // Sub-agents share their session's claims, which are made while no file of it is being changed.
    run.crew.in_parallel(mains_ ? 0 : jobs_.size(), [&](std::size_t index, Worker& worker) {
      Session& session = *jobs_[index].session;
      std::call_once(session.once,
                     [&] { session.claims.emplace(jobs_[index].session_id, session.files, run, worker); });
    });
    run.crew.in_parallel(jobs_.size(), [&](std::size_t index, Worker& worker) {
      const Job& job = jobs_[index];
      const auto claims = [&]() -> const SessionClaims& {
        if (mains_) {
          std::erase_if(job.session->files, [&](const Source* file) {
            return file->identity.session_id != job.session_id || !file->identity.refusal.empty();
          });
          return job.session->claims.emplace(job.session_id, job.session->files, run, worker);
        }
        return job.session->claims.value();
      };
      ThreadCapture(run, worker, {thread_sessions, sidecars, claims}).capture(job.files);
      for (Source* file : job.files) {
        run.count_bytes(file->bytes_to_count, file->bytes_to_count);
      }
    });
  }

private:
  bool mains_;
  std::map<std::string, Session> sessions_;
  std::vector<Job> jobs_;
};

} // namespace

void ingest_transcripts(std::vector<Source>& sources, const std::map<std::string, bool>& sidecars, Run& run) {
  run.crew.in_parallel(sources.size(), [&](std::size_t index, Worker& worker) {
    failing_alone(sources[index], [&] { probe(sources[index], worker.parser()); });
  });
  const std::map<std::string, std::string> thread_sessions = sessions_of_threads(sources, run);
  for (Source& file : sources) {
    if (file.is_pending() && (!file.identity.refusal.empty() || thread_sessions.contains(file.identity.agent_id))) {
      identify(file, thread_sessions, run.crew.worker());
    }
    file.bytes_to_count = file.is_pending() ? file.stamp.size : 0;
    run.expect_bytes(file.bytes_to_count);
  }
  while (true) {
    Wave wave(sources);
    if (wave.empty()) {
      break;
    }
    wave.run(run, thread_sessions, sidecars);
  }
  run.crew.in_parallel(sources.size(), [&](std::size_t index, Worker& worker) {
    Source& file = sources[index];
    const auto* skipped = std::get_if<IngestReport::Skipped>(&file.result);
    if (file.complete && !file.note.fresh && (skipped == nullptr || skipped->reason != "forgotten")) {
      const bool captured = std::holds_alternative<IngestReport::Captured>(file.result);
      Note note = captured ? file.note : Note{};
      note.evidence = file.evidence;
      run.cache.remember(file, note, worker.redactor());
    }
  });
}

} // namespace annals::recovery
