// Where a harness keeps its files, and how it is made to resume a session.
#pragma once

#include "harness/format.hpp"
#include "os/byte_source.hpp"

namespace annals::harness {

/// Where a transcript lies in its harness's layout. One is made for each file of a run, so its paths are strings.
struct Location {
  std::string project;        ///< Empty if the harness has no project folders.
  std::string relative_path;  ///< From the folder that holds all projects or days.
  std::string session_folder; ///< Where the session's attachments would be. May be empty.
  std::string sidecar;        ///< The file that describes this sub-agent. May be empty.
  model::Lineage lineage;
};

/// Where a session's transcripts may lie: down to `depth` levels below `folder`, and anywhere below `subfolder`.
struct Reach {
  fs::path folder;
  std::size_t depth = 1;
  fs::path subfolder;
};

/// The titles that a harness keeps outside its transcripts, by session id.
using GivenNames = std::map<std::string, Outline, std::less<>>;

/// The folder that the environment's `variable` names, if it is set.
fs::path folder_from(const char* variable, const fs::path& otherwise);
fs::path home_folder();
/// $XDG_DATA_HOME or its default.
fs::path data_folder();
/// The folder in which an editor has its own folder of settings and state.
fs::path application_folder();

class Layout : public Part {
public:
  /// The folders and databases in which the harness keeps this user's sessions. They need not exist.
  [[nodiscard]] virtual std::vector<fs::path> usual_places() const = 0;
  /// `evidence` has at least one session id.
  [[nodiscard]] virtual Identity identify(const Evidence& evidence, const fs::path& path) const = 0;
  [[nodiscard]] virtual Location locate(const fs::path& path, const Identity& identity) const = 0;
  [[nodiscard]] virtual Reach reach_of(const fs::path& path, const Identity& /*identity*/) const {
    return {path.parent_path()};
  }
  /// Which thread a file is, going by its path alone. Empty if the path does not tell.
  [[nodiscard]] virtual Identity identity_at(const fs::path& /*path*/) const { return {}; }
  /// The folder that may hold the sub-agents of the session in `transcript`.
  [[nodiscard]] virtual fs::path agent_folder(const fs::path& /*transcript*/) const { return {}; }
  /// The plain file of the main thread, for a sub-agent at `location`. Empty if the layout does not tell.
  [[nodiscard]] virtual fs::path main_transcript(const Location& /*location*/) const { return {}; }
  /// Where the harness makes worktrees, relative to the top of a checkout.
  [[nodiscard]] virtual std::string_view worktree_folder() const { return {}; }
  /// The working directory, as a file beside `transcript` states it. It counts only if its hash is the recorded one.
  [[nodiscard]] virtual std::string directory_beside(const fs::path& /*transcript*/) const { return {}; }
  /// The file that may name the session of `transcript`, and the names in the `text` of such a `file`.
  [[nodiscard]] virtual fs::path names_file(const fs::path& /*transcript*/) const { return {}; }
  [[nodiscard]] virtual GivenNames names_in(const fs::path& /*file*/, std::string_view /*text*/) const { return {}; }
};

/// A sidecar describes a sub-agent or a workflow. A spill is a tool's output that was too large for the transcript.
enum class AttachmentKind : std::uint8_t { sidecar, spill };

/// A file that belongs to a session without being a transcript. A run holds one for each, so its paths are strings.
struct AttachmentPlace {
  AttachmentKind kind = AttachmentKind::sidecar;
  std::string session_folder;
  std::string relative_path;

  [[nodiscard]] std::string kind_name() const { return kind == AttachmentKind::sidecar ? "sidecar" : "spill"; }
  [[nodiscard]] std::string session_name() const { return fs::path(session_folder).filename(); }
};

class Attachments : public Part {
public:
  [[nodiscard]] virtual std::optional<AttachmentPlace> attachment_at(const fs::path& path) const = 0;
  /// The files and folders beside `transcript` that may hold its attachments.
  [[nodiscard]] virtual std::vector<fs::path> attachment_roots(const fs::path& transcript) const = 0;
  /// Where output that `transcript` spilled would lie.
  [[nodiscard]] virtual fs::path spill_path(const fs::path& transcript, const Spill& spill) const = 0;
  /// Whether the attachment at `path` has entries of the format, with usage that no transcript has.
  [[nodiscard]] virtual bool is_usage_log(const fs::path& /*path*/) const { return false; }
  virtual void read_sidecar(Json sidecar, Outline& outline) const = 0;
};

struct RestoredFile {
  fs::path path; ///< From the folder that the session is restored into.
  std::string text;
};

class Restore : public Part {
public:
  /// The folder to restore into, so that the harness finds the session when it is started in `checkout`. Empty if the
  /// harness imports a file from anywhere.
  [[nodiscard]] virtual fs::path folder_for(const fs::path& /*checkout*/) const { return {}; }
  /// Where the harness looks for a transcript that lay at `source` (a Location's relative path), from the folder that
  /// a session is restored into.
  [[nodiscard]] virtual fs::path restored_path(const Identity& identity, const fs::path& source,
                                               std::int64_t started_at) const = 0;
  /// The harness's own files for a `record` that is not one as it stands. The first is the thread's, at `path`, which
  /// is from `restored_path`. `checkout` is where the session will go on. Throws Error.
  [[nodiscard]] virtual std::vector<RestoredFile> files_from(os::ByteSource& /*record*/, const fs::path& /*path*/,
                                                             const fs::path& /*checkout*/) const {
    return {};
  }
  /// What must be run for each thread's `file` before the session can be resumed, if anything.
  [[nodiscard]] virtual std::vector<std::string> import_command(const fs::path& /*file*/) const { return {}; }
  /// Empty if there is no such command.
  [[nodiscard]] virtual std::vector<std::string> resume_command(const std::string& session_id,
                                                                const fs::path& file) const = 0;
  /// What is left for the user to do.
  [[nodiscard]] virtual std::string_view advice() const { return {}; }
};

} // namespace annals::harness
