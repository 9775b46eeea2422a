// Stored records that were written before a rule or a learned value applied to them.
#include "ingest/steps.hpp"

#include "os/memory.hpp"
#include "store/write/rescan.hpp"
#include "store/write/sweep.hpp"

#include <fmt/format.h>

#include <ranges>

namespace annals::ingesting {
namespace {

std::string stored_records_are(std::size_t count) {
  return count == 1 ? "1 stored record is" : fmt::format("{} stored records are", count);
}

/// Applies the added rules to the record at `path`. Returns whether anything was masked.
bool redact_record(const fs::path& path, const SessionRules& rules, bool purged, IngestRun& run) {
  const store::Record record = store::Record::open(path);
  redact::Redactor& redactor = run.pool.worker().redactor(rules.added.get());
  if (run.options.dry_run) {
    return !store::rescan(*record.body(), redactor).found.empty();
  }
  store::Draft draft = run.writer.draft();
  store::Rescan found = store::rescan(*record.body(), redactor, &draft);
  const bool masked = !found.found.empty();
  if (masked && !purged) {
    run.writer.finish();
    store::purge_copies(run.writer, run.home);
  }
  store::StoredRecord rewritten{path, record.info()};
  rewritten.info.other_rules.insert(rules.fingerprints.begin(), rules.fingerprints.end());
  store::publish_rescanned(std::move(rewritten), record.masks(), std::move(found), draft, run.writer);
  return masked;
}

/// The rules that the session's other checkouts add; null if there are none or they cannot be read. Also saves those
/// checkouts, because a later run that sees fewer of the session's files must apply their rules too.
const SessionRules* load_session_rules(const std::string& session_id, IngestRun& run, IngestReport& report) {
  try {
    const SessionRules* rules = run.rules_of(session_id);
    if (rules == nullptr) {
      return nullptr;
    }
    NoteEntries tops;
    for (const std::string& top : run.other_checkouts.at(session_id)) {
      tops.emplace(run.pool.worker().shown(top), "");
    }
    run.visits.add(session_id, "", tops);
    return rules;
  } catch (const Error& error) {
    report.notices.push_back(fmt::format("session {}: {}", session_id, error.what()));
    return nullptr;
  }
}

} // namespace

void report_stale_records(const IngestRun& run, IngestReport& report) {
  const store::Store& store = run.destination.store();
  const std::string& fingerprint = run.destination.fingerprint();
  if (store.catalog().common_rules() == fingerprint) {
    return;
  }
  const store::Contents contents = store.all();
  const auto stale = std::ranges::count_if(
      contents.records, [&](const store::StoredRecord& record) { return record.info.is_stale(fingerprint); });
  if (stale > 0) {
    report.notices.push_back(
        fmt::format("{} stale: written under other rules than today's; `annals migrate` redacts {} again",
                    stored_records_are(static_cast<std::size_t>(stale)), stale == 1 ? "it" : "them"));
  }
  if (run.options.dry_run) {
    return;
  }
  if (!contents.catalog_in_step) {
    store.mend_catalog();
  }
  store.catalog().set_common_rules(stale == 0 ? fingerprint : "none");
}

void apply_visited_rules(IngestRun& run, IngestReport& report) {
  std::size_t masked = 0;
  for (const std::string& session_id : std::views::keys(run.other_checkouts)) {
    const SessionRules* rules = load_session_rules(session_id, run, report);
    if (rules == nullptr) {
      continue;
    }
    const store::Contents contents = run.destination.store().session(session_id);
    for (const store::StoredRecord& record : contents.records) {
      try {
        if (!std::ranges::includes(record.info.other_rules, rules->fingerprints)) {
          masked += os::within_memory([&] { return redact_record(record.path, *rules, masked > 0, run); }) ? 1U : 0U;
        }
      } catch (const Error& error) {
        report.failed.push_back({record.path, failure_reason(error), error.what()});
      }
    }
  }
  if (masked > 0) {
    report.notices.push_back(fmt::format("{} redacted again, under the rules of other checkouts that {} ran in",
                                         stored_records_are(masked), masked == 1 ? "its session" : "their sessions"));
  }
}

void sweep_for_learned_values(IngestFiles& files, IngestRun& run, IngestReport& report) {
  std::set<std::string> session_ids;
  // The masks of this run, by record id.
  std::unordered_map<std::string_view, std::map<std::string, std::uint64_t>*> written;
  const auto add_written = [&](auto& result, const std::string& session_id) {
    if (run.from_hook) {
      session_ids.insert(session_id);
    }
    if (result.wrote) {
      written.emplace(result.record_id, &result.redactions);
    }
  };
  for (SourceFile& file : files.sources) {
    if (auto* captured = std::get_if<IngestReport::Captured>(&file.result)) {
      add_written(*captured, file.identity.session_id);
    }
  }
  for (IngestReport::Attachment& attachment : files.attachment_results) {
    if (!attachment.record_id.empty()) {
      add_written(attachment, attachment.session_id);
    }
  }
  std::size_t others = 0;
  for (const store::SweptRecord& record :
       store::sweep({run.destination, run.home, run.writer, !run.options.dry_run, run.options.workers,
                     run.from_hook ? std::optional(session_ids) : std::nullopt})) {
    if (!record.reason.empty()) {
      report.failed.push_back({record.path, failure_reason(Error(record.reason, record.error)),
                               "it may hold a value that was learned since: " + record.error});
    } else if (const auto masks = written.find(record.info.id); masks != written.end()) {
      for (const auto& [kind, count] : record.redactions) {
        (*masks->second)[kind] += count;
      }
    } else {
      ++others;
    }
  }
  if (others > 0) {
    report.notices.push_back(
        fmt::format("{} redacted again, for values that have been learned since", stored_records_are(others)));
  }
}

} // namespace annals::ingesting
