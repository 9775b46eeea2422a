#include <annals/ingest.hpp>

#include "ingest/attachments.hpp"
#include "ingest/judgement.hpp"
#include "ingest/transcripts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals {
namespace {

using namespace recovery;

std::vector<fs::path> configured_sources(const corpus::Destination& destination, IngestReport& report) {
  // The list is shared by a team, and not everyone uses every harness.
  std::vector<fs::path> roots = destination.history().ingest_roots;
  std::erase_if(roots, [&](const fs::path& root) {
    std::error_code error;
    const bool missing = !fs::exists(root, error) && !error;
    if (missing) {
      report.notices.push_back(fmt::format("ingest_roots: {} does not exist here", root.string()));
    }
    return missing;
  });
  return roots;
}

void add_result(Source& source, const std::map<std::string, std::string>& unwritten, IngestReport& report) {
  if (auto* captured = std::get_if<IngestReport::Captured>(&source.result)) {
    if (const auto failure = unwritten.find(captured->record_id); failure != unwritten.end()) {
      report.failed.push_back({source.path, "write-failed", failure->second});
    } else {
      report.captured.push_back(std::move(*captured));
    }
  } else if (auto* skipped = std::get_if<IngestReport::Skipped>(&source.result)) {
    report.skipped.push_back(std::move(*skipped));
  } else if (auto* orphan = std::get_if<IngestReport::Orphan>(&source.result)) {
    report.orphans.push_back(std::move(*orphan));
  } else {
    report.failed.push_back(std::move(std::get<IngestReport::Failed>(source.result)));
  }
}

/// Looks at every record only if the catalog cannot vouch that none is stale. It runs before anything is written.
void look_for_stale_records(const Run& run, IngestReport& report) {
  const store::Store& store = run.destination.store();
  const std::string& fingerprint = run.destination.fingerprint();
  if (store.catalog().common_rules() == fingerprint) {
    return;
  }
  const store::Contents contents = store.all();
  const auto stale = std::ranges::count_if(
      contents.records, [&](const store::StoredRecord& record) { return record.info.is_stale(fingerprint); });
  if (stale > 0) {
    report.notices.push_back(fmt::format(
        "{} stale: written under other rules than today's; `annals migrate` redacts {} again",
        stale == 1 ? "1 stored record is" : fmt::format("{} stored records are", stale), stale == 1 ? "it" : "them"));
  }
  if (run.options.dry_run) {
    return;
  }
  if (!contents.catalog_in_step) {
    store.mend_catalog();
  }
  store.catalog().set_common_rules(stale == 0 ? fingerprint : "none");
}

void run_ingest(Run& run, IngestReport& report) {
  const Discovery found =
      discover(run.options.sources.empty() ? configured_sources(run.destination, report) : run.options.sources,
               run.home.folder(), report);
  std::vector<Source> sources;
  sources.reserve(found.transcripts.size());
  for (Note& note : run.cache.load(found.transcripts)) {
    sources.push_back({found.transcripts[sources.size()], std::move(note)});
  }
  const std::vector<Note> attachment_notes = run.cache.load(found.attachments);
  std::map<std::string, bool> sidecars;
  for (std::size_t i = 0; i < found.attachments.size(); ++i) {
    if (found.attachments[i].place.kind == "sidecar") {
      sidecars.emplace(found.attachments[i].path, attachment_notes[i].fresh);
    }
  }

  ingest_transcripts(sources, sidecars, run);
  report.attachments = ingest_attachments(found.attachments, attachment_notes, sources, run);
  const std::map<std::string, std::string> unwritten = run.writer.finish();
  if (!run.options.dry_run) {
    run.cache.save(unwritten);
  }

  for (Source& source : sources) {
    add_result(source, unwritten, report);
  }
  for (IngestReport::Attachment& attachment : report.attachments) {
    if (const auto failure = unwritten.find(attachment.record_id); failure != unwritten.end()) {
      attachment = {attachment.path, attachment.kind, attachment.session_id, "",
                    "failed",        false,           "write-failed",        failure->second};
    }
  }
  std::ranges::stable_sort(report.skipped, {}, &IngestReport::Skipped::path);
  std::ranges::stable_sort(report.failed, {}, &IngestReport::Failed::path);
  std::ranges::copy(run.notices(unwritten), std::back_inserter(report.notices));
}

} // namespace

IngestReport ingest(const IngestOptions& options) {
  if (options.into.empty()) {
    throw Error("usage", "name the destination repository; it is never derived");
  }
  const store::Home home(options.home);
  require_sources(options);
  const corpus::Destination destination(options.into, home, !options.dry_run);
  IngestReport report{.root = destination.root(),
                      .root_commit = destination.key(),
                      .store = destination.store().folder(),
                      .dry_run = options.dry_run,
                      .prompt_on_orphan = destination.history().prompt_on_orphan,
                      .notices = destination.notices()};
  Run run(options, home, destination);
  look_for_stale_records(run, report);
  run_ingest(run, report);
  return report;
}

} // namespace annals
