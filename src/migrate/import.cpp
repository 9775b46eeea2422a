#include "corpus/intake.hpp"
#include "corpus/subject.hpp"
#include "migrate/abcd_record.hpp"
#include "migrate/run.hpp"

#include <algorithm>

namespace annals::migration {
namespace {

/// Returns the keys of the sessions that the sources have forgotten.
std::set<std::string> import_markers(std::vector<Source>& sources, Run& run) {
  const store::Store& store = run.destination.store();
  std::set<std::string> keys;
  for (Source& marker : sources) {
    if (marker.form != Source::Form::marker || marker.fate != Item::Fate::open) {
      continue;
    }
    const std::string key = marker.path.filename();
    if (!keys.insert(key).second || fs::exists(store.forgotten_folder() / key)) {
      marker.skip("duplicate", "the destination has forgotten that session too");
    } else if (const store::Contents held = store.with_key(key); !held.records.empty() || !held.damage.empty()) {
      marker.session_id = held.records.empty() ? "" : held.records.front().info.session_id;
      marker.refuse("forgotten-elsewhere", "the other store has forgotten a session that the destination holds; "
                                           "`annals history forget` removes it here too");
    } else {
      marker.alone([&] {
        if (run.options.apply) {
          run.writer.forget(key);
        }
        marker.fate = Item::Fate::migrated;
      });
    }
  }
  return keys;
}

void import_record(Source& source, std::vector<store::StoredRecord>& records, Run& run, redact::Redactor& redactor) {
  const std::unique_ptr<io::ByteSource> body =
      source.form == Source::Form::abcd ? AbcdRecord(source.path).body() : store::Record::open(source.path).body();
  corpus::Intake intake(run.destination, run.writer, redactor, source.subject, records, *body);
  intake.outline().lineage = source.lineage;
  transcript::Evidence unused;
  intake.read(unused, [](std::string_view) {});
  const corpus::Outcome outcome = intake.commit({.via = source.subject.via});
  source.record_id = outcome.record_id;
  if (outcome.status == "unchanged") {
    source.skip("duplicate", "the destination has all of it");
  } else {
    source.redactions = outcome.redactions;
    source.fate = Item::Fate::migrated;
  }
}

/// The states of one subject: those that come in, and those that the destination has.
struct Job {
  std::vector<Source*> sources;
  std::vector<store::StoredRecord> records;
};

} // namespace

void import_all(std::vector<Source>& sources, store::Contents contents, Run& run) {
  const std::set<std::string> forgotten = import_markers(sources, run);
  std::map<std::string, Job> by_subject;
  for (Source& source : sources) {
    if (source.fate != Item::Fate::open) {
      continue;
    }
    if (forgotten.contains(store::session_key(source.session_id)) ||
        run.destination.store().has_forgotten(source.session_id)) {
      source.skip("forgotten", "its session was removed for good");
    } else {
      by_subject[source.subject.id].sources.push_back(&source);
    }
  }
  for (store::StoredRecord& record : contents.records) {
    if (const auto job = by_subject.find(corpus::record_id(record.info, 0)); job != by_subject.end()) {
      job->second.records.push_back(std::move(record));
    }
  }
  std::vector<Job> jobs;
  std::vector<std::uint64_t> bytes;
  for (auto& [subject, job] : by_subject) {
    // The longest snapshot goes first, to hold the others.
    std::ranges::stable_sort(job.sources, std::greater(), &Source::bytes);
    bytes.push_back(job.sources.front()->bytes);
    jobs.push_back(std::move(job));
  }
  run.crew.by_size(bytes, run.options.on_progress, [&](std::size_t index, corpus::Worker& worker) {
    Job job = std::move(jobs[index]); // Its drafts are closed at its end.
    for (Source* source : job.sources) {
      source->alone([&] { import_record(*source, job.records, run, worker.redactor()); });
    }
  });
}

} // namespace annals::migration
