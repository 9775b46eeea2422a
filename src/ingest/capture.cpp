#include "ingest/capture.hpp"

#include "corpus/subject.hpp"
#include "ingest/survey.hpp"

#include <algorithm>

namespace annals::recovery {

void identify(Source& file, const std::map<std::string, std::string>& thread_sessions, Worker& worker) {
  file.identity = transcript::identify(file.evidence.unpacked(), file.path);
  if (!file.identity.refusal.empty()) {
    const std::string& session = file.identity.session_id;
    file.result = IngestReport::Skipped{.reason = file.identity.refusal,
                                        .detail = file.identity.detail,
                                        .session_id = session.empty() ? "" : worker.shown(session)};
  } else if (const auto session = thread_sessions.find(file.identity.agent_id); session != thread_sessions.end()) {
    file.identity.session_id = session->second;
  }
}

void ThreadCapture::capture(std::vector<Source*> files) {
  if (files.size() > 1) {
    // Each of them votes, so all are read before one is stored. The longest goes first, to hold the others.
    std::erase_if(files, [&](Source* file) {
      failing_alone(*file, run_.crew, [&] { survey(*file); });
      return !file->is_pending() || !keeps_identity(*file);
    });
    std::ranges::stable_sort(files, std::greater(), [](const Source* file) { return file->stamp.size; });
  }
  for (Source* file : files) {
    failing_alone(*file, run_.crew, [&] { take(*file); });
  }
}

void ThreadCapture::survey(Source& file) {
  if (!file.complete) {
    file.evidence = PackedEvidence(
        transcript::evidence_in(*io::transcript_source(io::File::open(file.path)), io::to_the_end, worker_.parser()));
    file.complete = true;
  }
}

bool ThreadCapture::keeps_identity(Source& file) const {
  const transcript::Identity assumed = file.identity;
  identify(file, context_.thread_sessions, worker_);
  return file.is_pending() && file.identity.session_id == assumed.session_id &&
         file.identity.agent_id == assumed.agent_id;
}

void ThreadCapture::take(Source& file) {
  // A beginning that says "ours" is acted on at once, so that the file is read only once. Any other is not trusted.
  if (!file.complete && leave_if_not_ours(file)) {
    file.result = {};
    survey(file);
    if (!keeps_identity(file)) {
      return;
    }
  }
  if (leave_if_not_ours(file)) {
    return;
  }
  if (is_known_to_be_stored(file)) {
    file.result = captured(file, {.record_id = file.note.record_id, .status = "unchanged"});
    return;
  }
  try {
    store(file);
  } catch (const Error& error) {
    if (failure_reason(error) == "unreadable" || failure_reason(error) == "line-too-long") {
      throw;
    }
    // The rest of it still has a vote, on this file and on the session's others.
    survey(file);
    if (keeps_identity(file) && !leave_if_not_ours(file)) {
      throw;
    }
  }
}

bool ThreadCapture::leave_if_not_ours(Source& file) {
  using Verdict = Placement::Verdict;
  const std::string& session_id = file.identity.session_id;
  const auto held = run_.inventory.of(session_id);
  const SessionClaims& session = context_.claims();
  const Claims claims = session.for_file(file);
  const Placement placement = place(claims, run_.destination.key());
  const auto skipped = [&](const char* reason, const char* detail) {
    return IngestReport::Skipped{.reason = reason, .detail = detail, .session_id = session_id};
  };
  if (held->forgotten) {
    file.result = skipped("forgotten", "its session was removed for good");
  } else if (placement.verdict == Verdict::ours) {
    provenance_ = {placement.via, placement.via == "adopted" ? session.adopted_project().value_or("") : "",
                   !claims.session_votes.empty()};
  } else if (placement.verdict == Verdict::orphan) {
    file.result = IngestReport::Orphan{
        .project = session.project(), .session_id = worker_.shown(session_id), .cwd = session.directory()};
  } else if (placement.verdict == Verdict::ambiguous) {
    const bool whole_session = placement.via == "session-cwd";
    const auto is_this_thread = [&](const auto& subject) {
      return subject.second.front().info.agent_id == file.identity.agent_id;
    };
    auto& result = file.result.emplace<IngestReport::Skipped>(
        skipped("ambiguous-owner",
                whole_session ? "its session ran in more than one repository" : "it ran in more than one repository"));
    result.stored_before =
        whole_session ? !held->digests.empty() : std::ranges::any_of(held->by_subject, is_this_thread);
  } else if (repo::is_commit_hash(placement.owner)) {
    file.result.emplace<IngestReport::Skipped>(skipped("owned-elsewhere", "it belongs to another repository"))
        .root_commit = placement.owner;
  } else {
    file.result = skipped("owned-elsewhere", "it ran in a repository that is empty, shallow or unreadable");
  }
  return !file.is_pending();
}

bool ThreadCapture::is_known_to_be_stored(const Source& file) const {
  if (!run_.inventory.of(file.identity.session_id)->covers(file.note)) {
    return false;
  }
  const auto sidecar =
      context_.sidecars.empty() ? context_.sidecars.end() : context_.sidecars.find(file.location().sidecar);
  return sidecar == context_.sidecars.end() || sidecar->second;
}

void ThreadCapture::store(Source& file) {
  const transcript::Location location = file.location();
  const store::RecordInfo subject = corpus::first_record({.kind = "transcript",
                                                          .harness = file.evidence.harness(),
                                                          .session_id = file.identity.session_id,
                                                          .agent_id = file.identity.agent_id},
                                                         location.relative_path.native(), worker_.redactor());
  const auto held = run_.inventory.of(subject.session_id);
  auto& records = records_.try_emplace(subject.id, held->of(subject.id)).first->second;
  const auto bytes = io::transcript_source(io::File::open(file.path));
  corpus::Intake intake(run_.destination, run_.writer, worker_.redactor(), subject, records, *bytes);

  transcript::Evidence evidence;
  if (const store::RecordInfo* base = intake.base()) {
    const bool noted = file.note.record_digest == base->source_digest && file.note.bytes == base->source_bytes;
    evidence =
        noted ? file.note.evidence.unpacked() : transcript::evidence_in(*bytes, base->source_bytes, worker_.parser());
  }
  const std::size_t held_back = intake.read(
      evidence, [&](std::string_view block) { run_.count_bytes(block.size(), file.bytes_to_count); },
      [&] { return run_.crew.has_idle_worker(); });
  file.evidence = PackedEvidence(evidence);
  file.complete = true;
  if (!keeps_identity(file) || leave_if_not_ours(file)) {
    return;
  }
  describe(location, file, intake.outline());
  const corpus::Outcome outcome = intake.commit(provenance_);
  run_.note_outcome(subject.session_id, outcome);
  file.note = {.record_id = outcome.record_id,
               .record_digest = outcome.source_digest,
               .bytes = intake.source_bytes(),
               .held_back_bytes = held_back};
  file.result = captured(file, outcome);
}

void ThreadCapture::describe(const transcript::Location& location, const Source& file, transcript::Outline& outline) {
  outline.lineage.insert(location.lineage.begin(), location.lineage.end());
  if (context_.sidecars.contains(location.sidecar)) { // One that cannot be read has its own line in the report.
    transcript::read_sidecar(*transcript::harness_named(file.evidence.harness()), location.sidecar, worker_.parser(),
                             outline);
  }
}

IngestReport::Captured ThreadCapture::captured(const Source& file, const corpus::Outcome& outcome) const {
  return {.record_id = outcome.record_id,
          .status = outcome.status,
          .wrote = outcome.status != "unchanged" && !run_.options.dry_run,
          .via = provenance_.via,
          .adopted_project = provenance_.adopted_project,
          .redactions = outcome.redactions,
          .damaged_lines = outcome.damaged_lines,
          .held_back_bytes = file.note.held_back_bytes};
}

} // namespace annals::recovery
