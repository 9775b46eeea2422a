#include "ingest/steps.hpp"

#include "text/text.hpp"

#include <fmt/format.h>

namespace annals::ingesting {
namespace {

using Result = IngestReport::Attachment;

/// Finds the transcript that an attachment goes with: a sidecar's own, else its session's main thread.
class TranscriptLookup {
public:
  TranscriptLookup(const SourceFiles& sources, const std::vector<Attachment>& attachments) {
    for (const Attachment& attachment : attachments) {
      for (std::string& name : lookup_names(attachment)) {
        by_name_.emplace(std::move(name), nullptr);
      }
    }
    by_name_.erase("");
    for (const SourceFile& file : sources) {
      if (file.identity.session_id.empty() || file.identity.is_refused()) {
        continue;
      }
      const harness::Location location = file.location();
      if (const auto sidecar = by_name_.find(location.sidecar); sidecar != by_name_.end()) {
        sidecar->second = &file;
      }
      for (const std::string& name : {location.session_folder, file.identity.session_id}) {
        if (const auto leader = by_name_.find(name);
            leader != by_name_.end() && (leader->second == nullptr || rank(file) > rank(*leader->second))) {
          leader->second = &file;
        }
      }
    }
  }

  [[nodiscard]] const SourceFile* of(const Attachment& attachment) const {
    for (const std::string& name : lookup_names(attachment)) {
      if (const auto found = by_name_.find(name); found != by_name_.end() && found->second != nullptr) {
        return found->second;
      }
    }
    return nullptr;
  }

private:
  /// The names to look a transcript up by, best first. The bare session name is needed because a session that moved
  /// into a worktree has a folder in that worktree's project too.
  static std::array<std::string, 3> lookup_names(const Attachment& attachment) {
    return {attachment.path, attachment.place.session_folder, attachment.place.session_name()};
  }

  static std::pair<bool, bool> rank(const SourceFile& file) {
    return {file.is_main(), std::holds_alternative<IngestReport::Captured>(file.result)};
  }

  std::map<std::string, const SourceFile*> by_name_;
};

/// Sets the session in `result`, and the reason if the attachment is not the destination's.
store::Provenance place_attachment(const FoundAttachment& attachment, const SourceFile* transcript, IngestRun& run,
                                   Result& result) {
  if (transcript == nullptr) {
    // The session's transcripts may be gone from disk, but stored.
    const std::string session_id = attachment.place.session_name();
    const StoredSession& stored = run.stored.session(session_id);
    if (stored.forgotten) {
      result.reason = "forgotten";
      return {};
    }
    if (stored.records.empty()) {
      result = left_out(attachment, nullptr);
      return {};
    }
    result.session_id = session_id;
    run.add_checkouts(session_id, run.remembered_checkouts(session_id));
    return {stored.adopted_project ? "adopted" : "store", stored.adopted_project.value_or("")};
  }
  if (const auto* captured = std::get_if<IngestReport::Captured>(&transcript->result)) {
    result.session_id = transcript->identity.session_id;
    return {captured->via, captured->adopted_project};
  }
  result = left_out(attachment, transcript);
  return {};
}

/// Compressed data has about 50 odd bytes in 100, and a program about 30.
constexpr std::uint64_t max_odd_percent = 1;
/// No secret is shorter.
constexpr std::size_t min_wide_characters = 6;

/// Control bytes that a terminal's output does not have, and bytes that are not UTF-8.
std::uint64_t count_odd_bytes(std::string_view block) {
  using namespace std::string_view_literals;
  std::uint64_t count = 0;
  while (!block.empty()) {
    const char c = block.front();
    const std::size_t length = text::utf8_length(block);
    count += length == 0 || (text::is_ascii(c) && c < ' ' && !text::is_one_of(c, "\0\a\b\t\n\v\f\r\x1B"sv)) ? 1U : 0U;
    block.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return count;
}

/// Whether printable characters stand in a row with a NUL after each, or with three as in UTF-32.
bool has_wide_text(std::string_view block) {
  std::size_t run = 0;
  std::size_t previous = 0;
  for (std::size_t at = block.find_first_not_of('\0'); at != npos; at = block.find_first_not_of('\0', at + 1)) {
    const bool printable = block[at] >= ' ' && block[at] <= '~';
    run = printable ? (at - previous == 2 || at - previous == 4 ? run + 1 : 1) : 0;
    previous = at;
    if (run >= min_wide_characters) {
      return true;
    }
  }
  return false;
}

/// Text may hold NUL bytes: `find -print0` puts one after each name. They make it binary only where they spell UTF-16,
/// or come with other bytes that text does not have.
class BinaryCheck {
public:
  /// Takes the next block of a file. Returns the name of the binary format found, or "" while the file is text.
  std::string_view add(std::string_view block) {
    bytes_ += block.size();
    if (block.find('\0') == npos) {
      return "";
    }
    odd_bytes_ += count_odd_bytes(block);
    if (odd_bytes_ * 100 > bytes_ * max_odd_percent) {
      return "binary data";
    }
    return has_wide_text(block) ? "in part UTF-16 or UTF-32 text" : "";
  }

private:
  std::uint64_t bytes_ = 0;
  std::uint64_t odd_bytes_ = 0;
};

/// Throws Error("binary") for bytes that may hide a secret from the scanner.
void refuse_binary(std::string_view format) {
  if (!format.empty()) {
    throw Error("binary", fmt::format("it is {}, which cannot be redacted", format));
  }
}

void refuse(Result& result, const Error& error) {
  const bool binary = error.code() == "binary";
  result.status = binary ? "skipped" : "failed";
  result.reason = binary ? error.code() : failure_reason(error);
  result.error = error.what();
}

struct AttachmentTask {
  Attachment* file;
  store::Provenance provenance;
  Result* result;
  std::string subject_id; ///< The whole subject is too large to keep for each attachment.

  [[nodiscard]] store::RecordInfo subject(const SessionRules* rules, Worker& worker) const {
    return first_record_under(
        rules, {.kind = result->kind, .harness = std::string(file->harness->name), .session_id = result->session_id},
        file->place.relative_path, worker);
  }
};

void store_attachment(const AttachmentTask& task, store::SubjectRecords& records, IngestRun& run, Worker& worker) {
  Result& result = *task.result;
  const auto bytes = os::plain_source(os::File::open(task.file->path));
  refuse_binary(os::foreign_format_of(*bytes));
  const SessionRules* rules = run.rules_of(result.session_id);
  store::RecordBuilder builder(run.destination, run.writer, redactor_for(rules, worker), task.subject(rules, worker),
                               records, *bytes, nullptr);
  model::Evidence none;
  BinaryCheck check;
  builder.read(none, [&](std::string_view block) { refuse_binary(check.add(block)); });
  const store::Outcome outcome = builder.commit(task.provenance);
  run.add_outcome(result.session_id, outcome);
  result.record_id = outcome.record_id;
  result.status = outcome.status_name();
  result.wrote = outcome.has_written() && !run.options.dry_run;
  result.redactions = outcome.redactions;
  task.file->cached = {
      .record_id = outcome.record_id, .record_digest = outcome.source_digest, .record_via = outcome.via};
}

} // namespace

std::vector<const SourceFile*> transcripts_of(const std::vector<Attachment>& attachments, const SourceFiles& sources) {
  std::vector<const SourceFile*> transcripts(attachments.size());
  if (!attachments.empty()) {
    const TranscriptLookup lookup(sources, attachments);
    std::ranges::transform(attachments, transcripts.begin(), [&](const Attachment& file) { return lookup.of(file); });
  }
  return transcripts;
}

Result left_out(const FoundAttachment& attachment, const SourceFile* transcript) {
  Result result{.path = attachment.path, .kind = attachment.place.kind_name(), .status = "skipped"};
  if (transcript == nullptr) {
    result.reason = "no-transcript";
    result.error = "no transcript of its session is in this run or in the store";
  } else if (const auto* skipped = std::get_if<IngestReport::Skipped>(&transcript->result)) {
    result.session_id = skipped->session_id;
    result.reason = skipped->reason;
  } else if (const auto* orphan = std::get_if<IngestReport::Orphan>(&transcript->result)) {
    result.session_id = orphan->session_id;
    result.reason = "orphan";
  } else {
    result.reason = "transcript-failed";
  }
  return result;
}

std::vector<Result> ingest_attachments(std::vector<Attachment>& found, const SourceFiles& sources, IngestRun& run) {
  const std::vector<const SourceFile*> transcripts = transcripts_of(found, sources);
  std::vector<Result> results(found.size());
  std::map<std::string, std::size_t> job_of_subject;
  std::vector<std::vector<AttachmentTask>> jobs;
  for (std::size_t i = 0; i < found.size(); ++i) {
    Attachment& file = found[i];
    Result& result = results[i] = {.path = file.path, .kind = file.place.kind_name(), .status = "skipped"};
    const store::Provenance provenance = place_attachment(file, transcripts[i], run, result);
    if (!result.reason.empty()) {
      continue;
    }
    if (run.stored.session(result.session_id).covers(file.cached)) {
      result.record_id = file.cached.record_id;
      result.status = "unchanged";
      continue;
    }
    AttachmentTask task{&file, provenance, &result};
    try {
      task.subject_id = task.subject(run.rules_of(result.session_id), run.pool.worker()).id;
    } catch (const Error& error) {
      refuse(result, error);
      continue;
    }
    const std::size_t job = job_of_subject.try_emplace(task.subject_id, jobs.size()).first->second;
    jobs.resize(job_of_subject.size());
    jobs[job].push_back(std::move(task));
  }
  run.pool.in_parallel(jobs.size(), [&](std::size_t index, Worker& worker) {
    const AttachmentTask& first = jobs[index].front();
    const auto stored = run.stored.of(first.result->session_id);
    store::SubjectRecords records = stored->of(first.subject_id);
    for (const AttachmentTask& task : jobs[index]) {
      try {
        run.pool.with_enough_memory([&] { store_attachment(task, records, run, worker); });
      } catch (const Error& error) {
        refuse(*task.result, error);
      }
      if (jobs[index].size() > 1) {
        task.file->cached.record_via.clear();
      }
    }
  });
  return results;
}

} // namespace annals::ingesting
