#include "ingest/identify.hpp"

#include "harness/evidence.hpp"
#include "harness/thread_state.hpp"
#include "store/write/subject.hpp"

#include <fmt/format.h>

namespace annals::ingesting {
namespace {

void refuse_foreign_format(os::ByteSource& bytes, const fs::path& path) {
  if (const std::string_view format = os::foreign_format_of(bytes); !format.empty()) {
    throw Error("unreadable",
                fmt::format("{}: it is {}; a transcript is UTF-8 JSONL, plain or in a file named .jsonl.zst",
                            path.string(), format));
  }
}

/// The ancestry of sub-agents that are threads of their own, from the run's files and, on demand, the store's records.
class ThreadAncestry {
public:
  ThreadAncestry(const SourceFiles& sources, IngestRun& run) : run_(run) {
    for (const SourceFile& source : sources) {
      if (source.is_pending() && !source.identity.is_refused() && source.is_main()) {
        main_threads_.insert(source.identity.session_id);
      } else if (is_thread(source)) {
        ancestors_.emplace(source.identity.agent_id, source.identity.session_id);
        threads_.push_back(&source);
      }
    }
  }

  /// The sources that are such sub-agents.
  [[nodiscard]] const std::vector<const SourceFile*>& threads() const { return threads_; }

  std::string session_of(const SourceFile& source) {
    store::RecordInfo subject{.kind = "transcript",
                              .harness = source.evidence.harness(),
                              .session_id = source.identity.session_id,
                              .agent_id = source.identity.agent_id};
    for (std::set<std::string> seen{subject.agent_id}; seen.insert(subject.session_id).second;) {
      if (main_threads_.contains(subject.session_id) ||
          run_.stored.of(subject.session_id)->by_subject.contains(store::record_id(subject, 0))) {
        break;
      }
      if (!ancestors_.contains(subject.session_id)) {
        load_from_store(subject.harness);
      }
      const auto higher = ancestors_.find(subject.session_id);
      subject.session_id =
          higher == ancestors_.end() || seen.contains(higher->second) ? subject.session_id : higher->second;
    }
    return subject.session_id;
  }

private:
  static bool is_thread(const SourceFile& source) {
    return source.is_pending() && !source.identity.is_refused() && !source.is_main() &&
           !source.evidence.unpacked().ancestor_thread.empty();
  }

  void load_from_store(const std::string& harness) {
    if (!loaded_harnesses_.insert(harness).second) {
      return;
    }
    for (const store::StoredRecord& record : run_.destination.store().all().records) {
      if (record.info.harness == harness && !record.info.agent_id.empty()) {
        ancestors_.emplace(record.info.agent_id, record.info.session_id);
      }
    }
  }

  IngestRun& run_;
  std::vector<const SourceFile*> threads_;
  std::set<std::string_view> main_threads_;
  std::set<std::string> loaded_harnesses_;
  std::map<std::string, std::string> ancestors_;
};

} // namespace

void read_head(SourceFile& source, json::Parser& parser) {
  source.complete = source.cached.fresh;
  if (source.cached.fresh) {
    source.evidence = source.cached.evidence;
    source.identity = harness::identify(source.evidence.unpacked(), source.path);
    return;
  }
  const auto bytes = source.open();
  if (harness::as_state(*bytes) == nullptr) {
    refuse_foreign_format(*bytes, source.path);
  }
  model::Evidence evidence;
  source.complete = harness::gather_head(*bytes, source.path, parser, evidence, source.identity);
  source.evidence = PackedEvidence(evidence);
}

std::map<std::string, std::string> sessions_of_threads(const SourceFiles& sources, IngestRun& run) {
  ThreadAncestry ancestry(sources, run);
  std::map<std::string, std::string> sessions;
  for (const SourceFile* source : ancestry.threads()) {
    sessions.emplace(source->identity.agent_id, ancestry.session_of(*source));
  }
  return sessions;
}

void identify(SourceFile& file, const std::map<std::string, std::string>& thread_sessions, Worker& worker) {
  file.identity = harness::identify(file.evidence.unpacked(), file.path);
  if (file.identity.is_refused()) {
    const std::string& session = file.identity.session_id;
    file.result = IngestReport::Skipped{.reason = std::string(name_of(file.identity.refusal)),
                                        .detail = std::string(file.identity.detail),
                                        .session_id = session.empty() ? "" : worker.shown(session)};
  } else if (const auto session = thread_sessions.find(file.identity.agent_id); session != thread_sessions.end()) {
    file.identity.session_id = session->second;
  }
}

} // namespace annals::ingesting
