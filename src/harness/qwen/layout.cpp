#include "harness/qwen/qwen.hpp"

#include "model/entries.hpp"
#include "text/text.hpp"
#include "json/editor.hpp"
#include "json/writer.hpp"

namespace annals::harness::qwen {
namespace {

constexpr std::string_view agent_prefix = "agent-";

fs::path projects_folder() {
  return folder_from("QWEN_RUNTIME_DIR", folder_from("QWEN_HOME", home_folder() / ".qwen")) / "projects";
}

/// Whether `path` lies in subagents/<session>/.
bool is_among_agents(const fs::path& path) {
  return text::contains(path.native(), "subagents/") && path.parent_path().parent_path().filename() == "subagents" &&
         model::is_uuid(path.parent_path().filename().native());
}

/// For a file that is outside the layout, the folder that holds it.
fs::path project_of(const fs::path& path) {
  const fs::path folder = path.parent_path();
  if (is_among_agents(path) || folder.native().ends_with("/chats/archive")) {
    return folder.parent_path().parent_path();
  }
  return folder.filename() == "chats" ? folder.parent_path() : folder;
}

fs::path below_projects(const fs::path& path) {
  return path.lexically_relative(project_of(path).parent_path());
}

fs::path usual_place(const Identity& identity) {
  return identity.agent_id.empty() ? "chats/" + identity.session_id + ".jsonl"
                                   : "subagents/" + identity.session_id + "/agent-" + identity.agent_id + ".jsonl";
}

class QwenLayout final : public Layout {
public:
  [[nodiscard]] std::vector<fs::path> usual_places() const override { return {projects_folder()}; }

  [[nodiscard]] Identity identify(const Evidence& evidence, const fs::path& path) const override {
    Identity identity = model::only_session(
        evidence, (is_among_agents(path) ? path.parent_path().filename() : plain_name(path).stem()).native());
    if (identity.is_refused() || !evidence.opens_as_agent) {
      return identity;
    }
    if (evidence.agent_ids.size() > 1) {
      return {.session_id = identity.session_id,
              .refusal = Refusal::ambiguous_agent_id,
              .detail = "it names several sub-agents"};
    }
    identity.agent_id = *evidence.agent_ids.begin();
    return identity;
  }

  [[nodiscard]] Location locate(const fs::path& path, const Identity& identity) const override {
    const fs::path project = project_of(path);
    return {.project = project.filename(),
            .relative_path = below_projects(plain_name(path)),
            .session_folder = project / "subagents" / identity.session_id,
            .sidecar = identity.agent_id.empty() ? fs::path() : plain_name(path).replace_extension(".meta.json")};
  }

  [[nodiscard]] Reach reach_of(const fs::path& path, const Identity& identity) const override {
    const fs::path agents = locate(path, identity).session_folder;
    if (!is_among_agents(path)) {
      return {.folder = path.parent_path(), .subfolder = agents};
    }
    std::error_code ignored;
    const fs::path chats = project_of(path) / "chats";
    return fs::is_directory(chats, ignored) ? Reach{chats, 2, agents} : Reach{path.parent_path()};
  }

  [[nodiscard]] Identity identity_at(const fs::path& path) const override {
    const std::string stem = plain_name(path).stem();
    if (is_among_agents(path) && stem.starts_with(agent_prefix)) {
      return {path.parent_path().filename(), stem.substr(agent_prefix.size())};
    }
    return path.parent_path().filename() == "chats" ? Identity{stem} : Identity();
  }

  [[nodiscard]] fs::path agent_folder(const fs::path& transcript) const override {
    return project_of(transcript) / "subagents" / plain_name(transcript).stem();
  }

  [[nodiscard]] fs::path main_transcript(const Location& location) const override {
    const fs::path agents = location.session_folder;
    return agents.parent_path().parent_path() / usual_place({agents.filename()});
  }

  [[nodiscard]] std::string_view worktree_folder() const override { return ".qwen/worktrees"; }
};

class QwenAttachments final : public Attachments {
public:
  [[nodiscard]] std::optional<AttachmentPlace> attachment_at(const fs::path& path) const override {
    if (!path.native().ends_with(".meta.json") || !is_among_agents(path)) {
      return std::nullopt;
    }
    return AttachmentPlace{AttachmentKind::sidecar, path.parent_path(), below_projects(path)};
  }

  [[nodiscard]] std::vector<fs::path> attachment_roots(const fs::path& transcript) const override {
    return {plain_name(transcript).replace_extension(".meta.json")};
  }

  [[nodiscard]] fs::path spill_path(const fs::path& /*transcript*/, const Spill& /*spill*/) const override {
    return {};
  }

  void read_sidecar(Json sidecar, Outline& outline) const override {
    outline.add_lineage("agent_type", sidecar["agentType"].string());
    outline.add_lineage("parent_agent_id", sidecar["parentAgentId"].string());
    outline.add_lineage("tool_use_id", sidecar["toolUseId"].string());
    outline.offer_title(Outline::TitleSource::generated, sidecar["description"].string());
  }
};

class QwenRestore final : public Restore {
public:
  /// Each character but a letter or a digit becomes a dash, and one beyond 16 bits two, as JavaScript counts them.
  [[nodiscard]] fs::path folder_for(const fs::path& checkout) const override {
    std::string name;
    for (const char c : checkout.native()) {
      name.append(static_cast<unsigned char>(c) >= 0xF0 ? 2 : (text::continues_character(c) ? 0 : 1),
                  text::is_alnum(c) ? c : '-');
    }
    return projects_folder() / name;
  }

  [[nodiscard]] fs::path restored_path(const Identity& identity, const fs::path& /*source*/,
                                       std::int64_t /*started_at*/) const override {
    return usual_place(identity);
  }

  /// Qwen Code resumes a session only in the directory that its first entry names, which may be masked, or elsewhere.
  [[nodiscard]] std::vector<RestoredFile> files_from(os::ByteSource& record, const fs::path& path,
                                                     const fs::path& checkout) const override {
    model::Entries entries(record);
    const std::optional<model::Entry> first = entries.next();
    if (!first || !first->json["cwd"] || first->json["cwd"].string() == checkout.native() || first->json["agentId"]) {
      return {};
    }
    const std::size_t old_size = first->line.size();
    json::Editor moved{std::string(first->line)};
    moved.set({"cwd"}, json::Writer().value(checkout.native()).text());
    std::string text(record.size().value_or(0), '\0');
    text.resize(record.read_at(0, text.data(), text.size()));
    text.replace(first->offset, old_size, moved.text());
    std::vector<RestoredFile> files;
    files.push_back({path, std::move(text)});
    return files;
  }

  [[nodiscard]] std::vector<std::string> resume_command(const std::string& session_id,
                                                        const fs::path& /*file*/) const override {
    return {"qwen", "--resume", session_id};
  }
};

} // namespace

const Harness& harness() {
  static const QwenLayout layout;
  static const QwenAttachments attachments;
  static const QwenRestore restore;
  static const Harness all{.name = "qwen",
                           .format = format(),
                           .sub_agents = sub_agents(),
                           .sources = {&jsonl_files()},
                           .layout = &layout,
                           .attachments = &attachments,
                           .restore = &restore,
                           .hooks = hooks()};
  return all;
}

} // namespace annals::harness::qwen
