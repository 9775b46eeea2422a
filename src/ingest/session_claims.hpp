#pragma once

#include "ingest/run.hpp"

namespace annals::recovery {

/// What this machine says about the owner of one session, gathered for `place`.
class SessionClaims {
public:
  /// `files` are all of the session's in this run. They are read here and not kept.
  SessionClaims(const std::string& session_id, const std::vector<Source*>& files, Run& run, Worker& worker);

  [[nodiscard]] Claims for_file(const Source& file) const;

  /// The project and directory that an orphan of this session is reported under.
  [[nodiscard]] const std::string& project() const { return project_; }
  [[nodiscard]] const std::string& directory() const { return directory_; }
  /// The project it is adopted from, if it is.
  [[nodiscard]] const std::optional<std::string>& adopted_project() const { return adopted_project_; }

private:
  /// Calls `visit` for each of the session's transcripts in every store, with that store's key.
  void visit_records(const std::string& session_id,
                     const std::function<void(const store::RecordInfo&, const std::string&)>& visit);
  void find_unnamed_main(const Source& agent, Worker& worker);
  void find_holders(const std::string& session_id, const std::vector<Source*>& files);
  void find_adoption(const std::vector<Source*>& files, Worker& worker);

  Run& run_;
  Claims claims_;
  std::map<std::string, Owners> holders_by_thread_;
  std::string project_;
  std::string directory_;
  std::optional<std::string> adopted_project_;
};

} // namespace annals::recovery
