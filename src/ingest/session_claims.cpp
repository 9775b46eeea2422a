#include "ingest/session_claims.hpp"

#include "io/text.hpp"

#include <algorithm>

namespace annals::recovery {
namespace {

/// A shell's completion adds a slash to a directory.
std::string_view without_final_slash(std::string_view name) {
  return name.substr(0, std::max<std::size_t>(name.find_last_not_of('/') + 1, 1));
}

std::string project_of(const Source& file) {
  const std::string project = file.location().project;
  return project.empty() ? file.evidence.first_directory : project;
}

} // namespace

SessionClaims::SessionClaims(const std::string& session_id, const std::vector<Source*>& files, Run& run, Worker& worker)
    : run_(run) {
  for (const Source* file : files) {
    if (file->is_main()) {
      claims_.session_votes.merge(run.votes.of(file->evidence.directories));
    }
  }
  const Holdings& held = run.holdings(session_id);
  claims_.stored_votes = held.votes;
  if (!claims_.session_votes.empty()) {
    return;
  }
  find_holders(session_id, files);
  claims_.commit_is_ours = std::ranges::any_of(
      files, [&](const Source* file) { return file->is_main() && run.votes.is_our_commit(file->evidence.commit); });
  adopted_project_ = held.adopted_project;
  find_adoption(files, worker);
  claims_.adopted = adopted_project_.has_value();
}

/// A record that was placed by its own file does not speak for the session's other files while this run has that file
/// and could place it the same way. Otherwise repeating a run would store what the first one left.
void SessionClaims::find_holders(const std::string& session_id, const std::vector<Source*>& files) {
  std::set<std::string> placing_themselves;
  for (const Source* file : files) {
    if (!run_.votes.of(file->evidence.directories).empty() || run_.votes.is_our_commit(file->evidence.commit)) {
      placing_themselves.insert(file->identity.agent_id);
    }
  }
  const auto add = [&](const std::vector<store::StoredRecord>& records, const std::string& key) {
    for (const store::StoredRecord& record : records) {
      if (const store::RecordInfo& info = record.info; info.is_transcript() && info.via != "adopted") {
        const bool local =
            io::is_listed(info.via, "file-cwd recorded-commit") && placing_themselves.contains(info.agent_id);
        (local ? holders_by_thread_[info.agent_id] : claims_.holders).insert(key);
      }
    }
  };
  for (const auto& [subject, records] : run_.holdings(session_id).by_subject) {
    add(records, run_.destination.key());
  }
  for (const std::string& key : run_.other_stores) {
    add(store::Store(run_.home.folder() / key).session(session_id).records, key);
  }
}

void SessionClaims::find_adoption(const std::vector<Source*>& files, Worker& worker) {
  const auto main = std::ranges::find_if(files, &Source::is_main);
  const Source& leader = **(main != files.end() ? main : files.begin());
  project_ = worker.shown(project_of(leader));
  directory_ = worker.shown(leader.evidence.first_directory);

  transcript::Names names{project_, directory_};
  for (const Source* file : files) {
    if (file->is_main() || main == files.end()) {
      names.insert({project_of(*file), file->evidence.first_directory});
    }
    if (file->is_main()) {
      names.insert(file->evidence.directories.begin(), file->evidence.directories.end());
    }
  }
  for (const auto* wishes : {&run_.options.adopt, &run_.destination.history().adopt_projects}) {
    for (const std::string& wish : *wishes) {
      if (!wish.empty() && std::ranges::any_of(names, [&](const std::string& name) {
            return without_final_slash(name) == without_final_slash(wish);
          })) {
        adopted_project_ = project_;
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
    claims.file_votes = run_.votes.of(file.evidence.directories);
    claims.commit_is_ours = claims.commit_is_ours || run_.votes.is_our_commit(file.evidence.commit);
  }
  return claims;
}

} // namespace annals::recovery
