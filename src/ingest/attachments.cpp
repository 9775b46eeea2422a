#include "ingest/attachments.hpp"

#include "corpus/subject.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

namespace annals::recovery {
namespace {

using Result = IngestReport::Attachment;

/// Finds the transcript that an attachment goes with: a sidecar's own, else its session's main thread.
class Transcripts {
public:
  explicit Transcripts(const std::vector<Source>& sources) {
    for (const Source& file : sources) {
      if (file.identity.session_id.empty() || !file.identity.refusal.empty()) {
        continue;
      }
      const transcript::Location location = file.location();
      by_path_[location.sidecar] = &file;
      // A session that moved into a worktree has a folder of its name in that project too.
      for (const std::string& folder : {location.session_folder.native(), file.identity.session_id}) {
        const Source*& leader = by_path_[folder];
        leader = leader == nullptr || rank(file) > rank(*leader) ? &file : leader;
      }
    }
    by_path_.erase("");
  }

  [[nodiscard]] const Source* of(const FoundAttachment& attachment) const {
    for (const fs::path& path :
         {attachment.path, attachment.place.session_folder, attachment.place.session_folder.filename()}) {
      if (const auto found = by_path_.find(path); found != by_path_.end()) {
        return found->second;
      }
    }
    return nullptr;
  }

private:
  static std::pair<bool, bool> rank(const Source& file) {
    return {file.is_main(), std::holds_alternative<IngestReport::Captured>(file.result)};
  }

  std::map<std::string, const Source*> by_path_;
};

/// Sets the session in `result`, and the reason if the attachment is not the destination's.
corpus::Provenance place_attachment(const FoundAttachment& attachment, const Source* transcript, Run& run,
                                    Result& result) {
  if (transcript == nullptr) {
    // Its transcripts may be gone from disk, but stored.
    const std::string session_id = attachment.place.session_folder.filename();
    const Holdings& held = run.holdings(session_id);
    if (held.digests.empty() || held.forgotten) {
      result.reason = held.forgotten ? "forgotten" : "no-transcript";
      result.error = held.forgotten ? "" : "no transcript of its session is in this run or in the store";
      return {};
    }
    result.session_id = session_id;
    return {held.adopted_project ? "adopted" : "store", held.adopted_project.value_or("")};
  }
  if (const auto* captured = std::get_if<IngestReport::Captured>(&transcript->result)) {
    result.session_id = captured->session_id;
    return {captured->via, captured->adopted_project};
  }
  if (const auto* skipped = std::get_if<IngestReport::Skipped>(&transcript->result)) {
    result.session_id = skipped->session_id;
    result.reason = skipped->reason;
  } else if (const auto* orphan = std::get_if<IngestReport::Orphan>(&transcript->result)) {
    result.session_id = orphan->session_id;
    result.reason = "orphan";
  } else {
    result.reason = "transcript-failed";
  }
  return {};
}

/// Throws Error("binary") for bytes that may hide a secret from the scanner.
void refuse_binary(std::string_view format) {
  if (!format.empty()) {
    throw Error("binary", fmt::format("it is {}, which cannot be redacted", format));
  }
}

struct Task {
  const FoundAttachment* file;
  store::RecordInfo subject;
  corpus::Provenance provenance;
  Result* result;
};

void store_attachment(const Task& task, std::vector<store::StoredRecord>& records, Run& run, Worker& worker) {
  Result& result = *task.result;
  const auto bytes = io::plain_source(io::File::open(task.file->path));
  refuse_binary(io::foreign_format_of(*bytes));
  corpus::Intake intake(run.destination, run.writer, worker.redactor(), task.subject, records, *bytes);
  transcript::Evidence none;
  intake.read(none, [](std::string_view block) {
    refuse_binary(block.find('\0') != std::string_view::npos ? "binary data" : "");
  });
  const corpus::Outcome outcome = intake.commit(task.provenance);
  run.note_outcome(outcome);
  result.record_id = outcome.record_id;
  result.status = outcome.status;
  result.wrote = outcome.status != "unchanged" && !run.options.dry_run;
  result.redactions = outcome.redactions;
  run.cache.remember(
      *task.file,
      {.record_id = outcome.record_id, .record_digest = outcome.source_digest, .record_path = outcome.record_path},
      worker.redactor());
}

} // namespace

std::vector<Result> ingest_attachments(const std::vector<FoundAttachment>& found, const std::vector<Note>& notes,
                                       const std::vector<Source>& sources, Run& run) {
  if (found.empty()) {
    return {};
  }
  const Transcripts transcripts(sources);
  std::vector<Result> results(found.size());
  std::map<std::string, std::size_t> job_of_subject;
  std::vector<std::vector<Task>> jobs;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const FoundAttachment& file = found[i];
    Result& result = results[i] = {.path = file.path, .kind = std::string(file.place.kind), .status = "skipped"};
    const corpus::Provenance provenance = place_attachment(file, transcripts.of(file), run, result);
    if (!result.reason.empty()) {
      continue;
    }
    if (run.holdings(result.session_id).covers(notes[i])) {
      result.record_id = notes[i].record_id;
      result.status = "unchanged";
      continue;
    }
    store::RecordInfo subject = corpus::first_record(
        {.kind = result.kind, .harness = std::string(file.harness->name()), .session_id = result.session_id},
        file.place.relative_path, run.crew.worker().redactor());
    const std::size_t job = job_of_subject.try_emplace(subject.id, jobs.size()).first->second;
    jobs.resize(job_of_subject.size());
    jobs[job].push_back({&file, std::move(subject), provenance, &result});
  }
  run.crew.in_parallel(jobs.size(), [&](std::size_t index, Worker& worker) {
    const store::RecordInfo& subject = jobs[index].front().subject;
    std::vector<store::StoredRecord> records = run.holdings(subject.session_id).of(subject.id);
    for (const Task& task : jobs[index]) {
      try {
        store_attachment(task, records, run, worker);
      } catch (const Error& error) {
        const bool binary = error.code() == "binary";
        task.result->status = binary ? "skipped" : "failed";
        task.result->reason = binary ? error.code() : failure_reason(error);
        task.result->error = error.what();
      }
    }
  });
  return results;
}

} // namespace annals::recovery
