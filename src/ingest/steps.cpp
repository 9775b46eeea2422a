// The steps that only join others, or move a run's files in and out.
#include "ingest/steps.hpp"

#include "ingest/source_places.hpp"
#include "os/log.hpp"

#include <algorithm>

namespace annals::ingesting {
namespace {

void add_result(SourceFile& source, const Unwritten& unwritten, IngestReport& report) {
  const auto add = [&](auto& list, auto& result) { list.emplace_back(std::move(result)).path = source.path; };
  if (auto* captured = std::get_if<IngestReport::Captured>(&source.result)) {
    if (const auto failure = unwritten.find(captured->record_id); failure != unwritten.end()) {
      report.failed.push_back({source.path, "write-failed", failure->second});
      return;
    }
    captured->harness = source.evidence.harness();
    captured->session_id = std::move(source.identity.session_id);
    captured->agent_id = std::move(source.identity.agent_id);
    add(report.captured, *captured);
  } else if (auto* skipped = std::get_if<IngestReport::Skipped>(&source.result)) {
    add(report.skipped, *skipped);
  } else if (auto* orphan = std::get_if<IngestReport::Orphan>(&source.result)) {
    add(report.orphans, *orphan);
  } else {
    add(report.failed, std::get<IngestReport::Failed>(source.result));
  }
}

} // namespace

IngestReport empty_report(const store::Destination& destination, bool dry_run) {
  return {.root = destination.root(),
          .root_commit = destination.root_commit(),
          .store = destination.store().folder(),
          .dry_run = dry_run,
          .prompt_on_orphan = destination.history().prompt_on_orphan,
          .notices = destination.notices()};
}

void prepare_store(IngestRun& run, IngestReport& report) {
  if (!run.options.dry_run) {
    run.destination.name_store([&]() -> redact::Redactor& { return run.pool.worker().redactor(); });
  }
  report_stale_records(run, report);
}

IngestFiles find_files(const std::vector<fs::path>& roots, const store::Home& home, unsigned workers,
                       SourceCache& cache, IngestReport& report) {
  Discovery found = discover(roots, home.folder(), workers, report, &cache);
  IngestFiles files;
  for (FoundFile& file : found.transcripts) {
    files.sources.push_back({std::move(file)});
  }
  files.attachments.reserve(found.attachments.size());
  for (FoundAttachment& file : found.attachments) {
    files.attachments.push_back({std::move(file)});
  }
  cache.load(files.sources, workers);
  cache.load(files.attachments, workers);
  os::log_step("transcripts found", files.sources.size());
  return files;
}

void take_files(IngestFiles& files, IngestRun& run) {
  std::map<std::string, bool> sidecars;
  for (const Attachment& file : files.attachments) {
    if (file.place.kind == harness::AttachmentKind::sidecar) {
      sidecars.emplace(file.path, file.cached.fresh);
    }
    run.stored.recall(file.cached, nullptr);
  }
  for (const SourceFile& file : files.sources) {
    run.stored.recall(file.cached, &file.identity.agent_id);
  }
  ingest_transcripts(files.sources, sidecars, run);
  files.attachment_results = ingest_attachments(files.attachments, files.sources, run);
}

void finish_writing(IngestFiles& files, const std::vector<fs::path>& roots, IngestRun& run, IngestReport& report) {
  files.unwritten = run.writer.finish();
  os::log_step("transcripts and attachments taken", files.sources.size() + files.attachments.size());
  if (!run.other_checkouts.empty()) {
    apply_visited_rules(run, report);
    files.unwritten = run.writer.finish();
  }
  if (run.options.dry_run) {
    return;
  }
  run.ambiguities.save();
  run.visits.save();
  if (std::ranges::any_of(
          files.sources, [](const SourceFile& file) { return !file.cached.fresh && !file.cached.record_id.empty(); })) {
    save_source_places(roots, run);
  }
}

bool is_worth_remembering(const SourceFile& file, const SourceCache& cache) {
  return file.complete && cache.lacks(file.cached) && file.skipped_as("forgotten") == nullptr;
}

void remember_files(const IngestFiles& files, SourceCache& cache, IngestRun& run) {
  const auto stamped = [&](CachedSource cached, std::string kind, const std::string& session_id) {
    const store::RecordInfo record{.id = cached.record_id, .kind = std::move(kind), .session_id = session_id};
    const fs::path path = run.destination.store().path_of(record);
    cached.record_stamp = files.unwritten.contains(cached.record_id) ? "" : os::FileStamp::at(path).text();
    return cached;
  };
  run.pool.in_batches(files.sources.size(), [&](std::size_t index, Worker& worker) {
    const SourceFile& file = files.sources[index];
    if (is_worth_remembering(file, cache)) {
      const bool captured = std::holds_alternative<IngestReport::Captured>(file.result);
      CachedSource cached = captured ? stamped(file.cached, "transcript", file.identity.session_id) : CachedSource{};
      cached.evidence = file.evidence;
      try {
        cache.remember(file, cached, redactor_for(run.rules_of(file.identity.session_id), worker));
      } catch (const Error& error) { // Without the session's rules, the evidence cannot be checked for secrets.
        os::log_failure("reading a session's rules for the cache of sources", error);
      }
    }
  });
  for (std::size_t index = 0; index < files.attachments.size(); ++index) {
    const Attachment& file = files.attachments[index];
    if (const IngestReport::Attachment& result = files.attachment_results[index];
        !result.record_id.empty() && cache.lacks(file.cached)) {
      cache.remember(file, stamped(file.cached, result.kind, result.session_id), run.pool.worker().redactor());
    }
  }
}

void move_results(IngestFiles& files, IngestReport& report) {
  report.captured.reserve(files.sources.size());
  for (; !files.sources.empty(); files.sources.pop_front()) {
    add_result(files.sources.front(), files.unwritten, report);
  }
  files.attachments.clear();
  report.attachments = std::exchange(files.attachment_results, {});
  for (IngestReport::Attachment& attachment : report.attachments) {
    if (const auto failure = files.unwritten.find(attachment.record_id); failure != files.unwritten.end()) {
      attachment = {attachment.path, attachment.kind, attachment.session_id, "",
                    "failed",        false,           "write-failed",        failure->second};
    }
  }
  std::ranges::stable_sort(report.skipped, {}, &IngestReport::Skipped::path);
  std::ranges::stable_sort(report.failed, {}, &IngestReport::Failed::path);
}

} // namespace annals::ingesting
