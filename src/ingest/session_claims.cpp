#include "ingest/session_claims.hpp"

#include "ingest/survey.hpp"
#include "io/text.hpp"
#include "redact/mask.hpp"

#include <algorithm>

namespace annals::recovery {
namespace {

/// A shell's completion adds a slash to a directory, and a dry run without a key prints other tags.
std::string comparable(std::string_view name) {
  return redact::without_tags(name.substr(0, std::max<std::size_t>(name.find_last_not_of('/') + 1, 1)));
}

std::string project_of(const Source& file, const transcript::Evidence& evidence) {
  const std::string project = file.location().project;
  const transcript::Names& hashes = evidence.directory_hashes;
  return !project.empty() ? project : (hashes.empty() ? evidence.first_directory : *hashes.begin());
}

} // namespace

SessionClaims::SessionClaims(const std::string& session_id, const std::vector<Source*>& files, Run& run, Worker& worker)
    : run_(run) {
  transcript::Names directories;
  for (const Source* file : files) {
    if (file->is_main()) {
      directories.merge(file->evidence.unpacked().directories);
    }
  }
  claims_.session_votes = run.votes.of(directories);
  if (!claims_.session_votes.empty()) {
    if (run.votes.has_silent(directories)) {
      visit_records(session_id, [this](const store::RecordInfo& info, const std::string&) {
        claims_.stored_votes.insert(info.owner_votes.begin(), info.owner_votes.end());
      });
    }
    return;
  }
  find_holders(session_id, files);
  if (claims_.holders.size() != 1 && std::ranges::none_of(files, &Source::is_main)) {
    find_unnamed_main(*files.front(), worker);
  }
  claims_.commit_is_ours = std::ranges::any_of(files, [&](const Source* file) {
    return file->is_main() && run.votes.is_our_commit(file->evidence.unpacked().commit);
  });
  adopted_project_ = run.inventory.of(session_id)->adopted_project;
  find_adoption(files, worker);
  claims_.adopted = adopted_project_.has_value();
}

void SessionClaims::visit_records(const std::string& session_id,
                                  const std::function<void(const store::RecordInfo&, const std::string&)>& visit) {
  const auto visit_all = [&](const std::vector<store::StoredRecord>& records, const std::string& key) {
    for (const store::StoredRecord& record : records) {
      if (record.info.is_transcript()) {
        visit(record.info, key);
      }
    }
  };
  const auto held = run_.inventory.of(session_id);
  for (const auto& [subject, records] : held->by_subject) {
    visit_all(records, run_.destination.key());
  }
  for (const std::string& key : run_.other_stores) {
    try {
      visit_all(store::Store(run_.home.folder() / key).session(session_id).records, key);
    } catch (const Error&) {
      visit({}, key); // It has something of the session that this version cannot read.
    }
  }
}

void SessionClaims::find_unnamed_main(const Source& agent, Worker& worker) {
  const std::string folder = agent.location().session_folder;
  for (const char* suffix : {".jsonl", ".jsonl.zst"}) {
    try {
      if (std::error_code ignored;
          !folder.empty() && fs::is_regular_file(fs::symlink_status(folder + suffix, ignored))) {
        const auto bytes = io::transcript_source(io::File::open(folder + suffix));
        const transcript::Evidence evidence = transcript::evidence_in(*bytes, io::to_the_end, worker.parser());
        claims_.unnamed_main_votes =
            evidence.session_ids.contains(agent.identity.session_id) ? run_.votes.of(evidence.directories) : Owners();
        return;
      }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): it is no source, so it only loses its vote
    }
  }
}

/// A record that was placed by its own file does not speak for the session's other files while this run has that file
/// and could place it the same way. Otherwise repeating a run would store what the first one left.
void SessionClaims::find_holders(const std::string& session_id, const std::vector<Source*>& files) {
  std::set<std::string> placing_themselves;
  for (const Source* file : files) {
    const transcript::Evidence evidence = file->evidence.unpacked();
    if (!run_.votes.of(evidence.directories).empty() || run_.votes.is_our_commit(evidence.commit)) {
      placing_themselves.insert(file->identity.agent_id);
    }
  }
  visit_records(session_id, [&](const store::RecordInfo& info, const std::string& key) {
    if (info.via != "adopted") {
      const bool local =
          io::is_listed(info.via, "file-cwd recorded-commit") && placing_themselves.contains(info.agent_id);
      (local ? holders_by_thread_[info.agent_id] : claims_.holders).insert(key);
    }
  });
}

void SessionClaims::find_adoption(const std::vector<Source*>& files, Worker& worker) {
  const auto main = std::ranges::find_if(files, &Source::is_main);
  const Source& leader = **(main != files.end() ? main : files.begin());
  const transcript::Evidence leading = leader.evidence.unpacked();
  project_ = worker.shown(project_of(leader, leading));
  directory_ = worker.shown(leading.first_directory);

  transcript::Names names{project_, directory_};
  transcript::Names hashes;
  for (const Source* file : files) {
    transcript::Evidence evidence = file->evidence.unpacked();
    if (file->is_main() || main == files.end()) {
      names.insert({project_of(*file, evidence), evidence.first_directory});
    }
    if (file->is_main()) {
      names.merge(evidence.directories);
    }
    hashes.merge(evidence.directory_hashes);
  }
  for (const auto* wishes : {&run_.options.adopt, &run_.destination.history().adopt_projects}) {
    for (const std::string& wish : *wishes) {
      const auto is_wished = [&](const std::string& name) { return comparable(name) == comparable(wish); };
      if (!wish.empty() &&
          (std::ranges::any_of(names, is_wished) || hashes.contains(directory_hash(comparable(wish))))) {
        adopted_project_ = project_;
        run_.note_adoption(wish);
      }
    }
  }
}

Claims SessionClaims::for_file(const Source& file) const {
  Claims claims = claims_;
  if (claims.session_votes.empty()) {
    if (const auto own = holders_by_thread_.find(file.identity.agent_id); own != holders_by_thread_.end()) {
      claims.holders.insert(own->second.begin(), own->second.end());
    }
    const transcript::Evidence evidence = file.evidence.unpacked();
    claims.file_votes = run_.votes.of(evidence.directories);
    claims.commit_is_ours = claims.commit_is_ours || run_.votes.is_our_commit(evidence.commit);
    claims.hash_is_ours = run_.votes.are_our_hashes(evidence.directory_hashes);
  }
  return claims;
}

} // namespace annals::recovery
