#include "ingest/catch_up.hpp"

#include "corpus/rescan.hpp"
#include "io/memory.hpp"

#include <fmt/format.h>

namespace annals::recovery {
namespace {

/// Returns whether anything was masked.
bool catch_up(const fs::path& path, const SessionRules& rules, bool purged, Run& run) {
  const store::Record record = store::Record::open(path);
  store::Draft draft = run.writer.draft();
  corpus::Rescan found = corpus::rescan(*record.body(), run.crew.worker().redactor(rules.added.get()), &draft);
  const bool masked = !found.found.empty();
  if (masked && !purged) {
    run.writer.finish();
    corpus::purge_copies(run.writer, run.home);
  }
  store::StoredRecord rewritten{path, record.info()};
  rewritten.info.other_rules.insert(rules.fingerprints.begin(), rules.fingerprints.end());
  corpus::publish_rescanned(std::move(rewritten), record.masks(), std::move(found), draft, run.writer);
  return masked;
}

} // namespace

void catch_up_with_rules(Run& run, IngestReport& report) {
  std::size_t masked = 0;
  for (const auto& [session_id, tops] : run.other_checkouts) {
    const SessionRules* rules = nullptr;
    try {
      rules = run.visited_rules.of(tops);
    } catch (const Error& error) {
      report.notices.push_back(fmt::format("session {}: {}", session_id, error.what()));
    }
    if (rules == nullptr) {
      continue;
    }
    for (const store::StoredRecord& record : run.destination.store().session(session_id).records) {
      try {
        if (!std::ranges::includes(record.info.other_rules, rules->fingerprints)) {
          masked += io::within_memory([&] { return catch_up(record.path, *rules, masked > 0, run); }) ? 1U : 0U;
        }
      } catch (const Error& error) {
        report.failed.push_back({record.path, failure_reason(error), error.what()});
      }
    }
  }
  if (masked > 0) {
    report.notices.push_back(
        fmt::format("{} redacted again, under the rules of other checkouts that {} ran in",
                    masked == 1 ? "1 stored record was" : fmt::format("{} stored records were", masked),
                    masked == 1 ? "its session" : "their sessions"));
  }
}

} // namespace annals::recovery
