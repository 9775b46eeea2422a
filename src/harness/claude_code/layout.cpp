#include "harness/claude_code/claude_code.hpp"

#include "os/path_text.hpp"
#include "text/text.hpp"

#include <charconv>

namespace annals::harness::claude_code {
namespace {

using os::folder_of;
using os::name_of;

/// The nearest folder called `name` among the few above `path`, or "".
std::string_view folder_above(const fs::path& path, std::string_view name) {
  std::string_view folder = folder_of(path.native());
  for (int level = 0; level < 3; ++level, folder = folder_of(folder)) {
    if (name_of(folder) == name) {
      return folder;
    }
  }
  return {};
}

std::string stem_of(const fs::path& transcript) {
  return std::string(os::without_extension(name_of(without_zst(transcript.native()))));
}

/// The path of `name` in the folder of `path`.
std::string beside(const fs::path& path, std::string_view name) {
  return path.native().substr(0, path.native().rfind('/') + 1).append(name);
}

std::string sidecar_of(const fs::path& transcript) {
  return beside(transcript, stem_of(transcript) + ".meta.json");
}

/// `path` lies below `project_folder`.
std::string below_projects(std::string_view path, std::string_view project_folder) {
  return std::string(path.substr(project_folder.size() - name_of(project_folder).size()));
}

class ClaudeCodeLayout final : public Layout {
public:
  [[nodiscard]] std::vector<fs::path> usual_places() const override {
    return {folder_from("CLAUDE_CONFIG_DIR", home_folder() / ".claude") / "projects"};
  }

  [[nodiscard]] Identity identify(const Evidence& evidence, const fs::path& path) const override {
    const std::string stem = stem_of(path);
    if (evidence.session_ids.contains(stem)) {
      return {.session_id = stem};
    }
    Identity identity = model::only_session(evidence, name_of(folder_of(folder_above(path, "subagents"))));
    if (identity.is_refused()) {
      return identity;
    }
    if (evidence.agent_ids.size() > 1) {
      return {.session_id = identity.session_id,
              .refusal = Refusal::ambiguous_agent_id,
              .detail = "it names several sub-agents"};
    }
    const bool named_as_agent = stem.starts_with("agent-");
    if (!evidence.agent_ids.empty() && (evidence.opens_as_agent || named_as_agent)) {
      identity.agent_id = *evidence.agent_ids.begin();
    } else if (named_as_agent) {
      identity.agent_id = stem.substr(std::string_view("agent-").size());
    }
    return identity;
  }

  [[nodiscard]] Location locate(const fs::path& path, const Identity& identity) const override {
    const bool is_agent = !identity.agent_id.empty();
    const std::string_view subagents = is_agent ? folder_above(path, "subagents") : "";
    Location location;
    location.session_folder =
        subagents.empty() ? beside(path, is_agent ? identity.session_id : stem_of(path)) : folder_of(subagents);
    const std::string_view project_folder =
        subagents.empty() ? folder_of(path.native()) : folder_of(folder_of(subagents));
    location.project = name_of(project_folder);
    location.relative_path = below_projects(without_zst(path.native()), project_folder);
    if (is_agent) {
      location.sidecar = sidecar_of(path);
    }
    if (const std::string_view folder = folder_of(path.native()), above = folder_of(folder);
        !subagents.empty() && name_of(above) == "workflows" && folder_of(above) == subagents) {
      location.lineage.emplace("workflow_id", name_of(folder));
    }
    return location;
  }

  [[nodiscard]] Reach reach_of(const fs::path& path, const Identity& identity) const override {
    const fs::path session_folder = locate(path, identity).session_folder;
    return {.folder = session_folder.parent_path(), .subfolder = session_folder / "subagents"};
  }

  [[nodiscard]] fs::path agent_folder(const fs::path& transcript) const override {
    return transcript.parent_path() / stem_of(transcript) / "subagents";
  }

  [[nodiscard]] fs::path main_transcript(const Location& location) const override {
    return location.session_folder + ".jsonl";
  }

  [[nodiscard]] std::string_view worktree_folder() const override { return ".claude/worktrees"; }

  [[nodiscard]] Identity identity_at(const fs::path& path) const override { return identity_in_layout(path); }
};

class ClaudeCodeAttachments final : public Attachments {
public:
  [[nodiscard]] std::optional<AttachmentPlace> attachment_at(const fs::path& path) const override {
    const auto place = [&](AttachmentKind kind, std::string_view session_folder) {
      return AttachmentPlace{kind, std::string(session_folder),
                             below_projects(path.native(), folder_of(session_folder))};
    };
    const std::string_view name = name_of(path.native());
    const std::string_view folder = folder_of(path.native());
    const std::string_view plain = without_zst(name);
    const bool is_jsonl = plain.substr(os::without_extension(plain).size()) == ".jsonl";
    // A session's own files are never spills, even if someone keeps them in a folder of that name.
    if (const std::string_view spills = folder_above(path, "tool-results");
        !spills.empty() && (!is_jsonl || spills == folder)) {
      return place(AttachmentKind::spill, folder_of(spills));
    }
    // Qwen Code's sidecars lie in subagents/<session>/.
    if (is_jsonl || (text::contains(path.native(), "subagents/") && model::is_uuid(name_of(folder)))) {
      return std::nullopt;
    }
    if (const std::string_view subagents = folder_above(path, "subagents");
        !subagents.empty() && (name.ends_with(".json") || name.ends_with(".record"))) {
      return place(AttachmentKind::sidecar, folder_of(subagents));
    }
    if (name.starts_with("wf_") && name.ends_with(".json") && name_of(folder) == "workflows") {
      return place(AttachmentKind::sidecar, folder_of(folder));
    }
    if (name.starts_with("agent-") && name.ends_with(".meta.json")) {
      return AttachmentPlace{AttachmentKind::sidecar, {}, below_projects(path.native(), folder)};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_usage_log(const fs::path& path) const override {
    return path.native().ends_with(".record") && path.parent_path().filename() == "model-calls";
  }

  [[nodiscard]] std::vector<fs::path> attachment_roots(const fs::path& transcript) const override {
    const fs::path folder = transcript.parent_path() / stem_of(transcript);
    return {sidecar_of(transcript), folder / "tool-results", folder / "workflows",
            folder / "subagents" / "model-calls"};
  }

  [[nodiscard]] fs::path spill_path(const fs::path& transcript, const Spill& spill) const override {
    const fs::path subagents = folder_above(transcript, "subagents");
    const fs::path project = (subagents.empty() ? transcript : subagents.parent_path()).parent_path();
    return project / spill.session_id / "tool-results" / spill.name;
  }

  void read_sidecar(Json sidecar, Outline& outline) const override {
    outline.add_lineage("agent_type", sidecar["agentType"].string());
    outline.add_lineage("parent_agent_id", sidecar["parentAgentId"].string());
    outline.add_lineage("tool_use_id", sidecar["toolUseId"].string());
    if (const auto depth = sidecar["spawnDepth"].integer()) {
      outline.add_lineage("spawn_depth", std::to_string(*depth));
    }
    outline.offer_title(Outline::TitleSource::generated, sidecar["description"].string());
  }
};

/// The name of the project folder for `directory`. Claude Code works on UTF-16 units: it makes a dash of each that is
/// no ASCII letter or digit, and ends a long name with a hash of them all, in base 36.
std::string project_folder_of(std::string_view directory) {
  constexpr std::size_t max_name = 200;
  std::string name;
  std::uint32_t hash = 0;
  for (const char16_t unit : fs::path(std::u8string(directory.begin(), directory.end())).u16string()) {
    name += unit < 0x80 && text::is_alnum(static_cast<char>(unit)) ? static_cast<char>(unit) : '-';
    hash = (hash * 31) + unit;
  }
  std::array<char, 8> digits{};
  const std::int64_t magnitude = std::abs(std::int64_t{static_cast<std::int32_t>(hash)});
  std::to_chars(digits.data(), digits.data() + digits.size(), magnitude, 36);
  return name.size() <= max_name ? name : name.substr(0, max_name) + "-" + digits.data();
}

class ClaudeCodeRestore final : public Restore {
public:
  [[nodiscard]] fs::path folder_for(const fs::path& checkout) const override {
    const bool has_own_home = !folder_from("CLAUDE_CONFIG_DIR", "").empty();
    const fs::path given = has_own_home ? folder_from("CLAUDE_CODE_PROJECT_DIR_NAME", "") : fs::path();
    std::string directory = checkout;
    text::mend_utf8(directory.data(), directory.size(), '-');
    return home() / "projects" / (given.empty() ? fs::path(project_folder_of(directory)) : given);
  }

  [[nodiscard]] fs::path restored_path(const Identity& identity, const fs::path& source,
                                       std::int64_t /*started_at*/) const override {
    const std::string name = "agent-" + identity.agent_id + ".jsonl";
    const fs::path subagents = folder_above(source, "subagents");
    if (identity.agent_id.empty() || (!subagents.empty() && source.parent_path() == subagents)) {
      return usual_place(identity);
    }
    return subagents.empty()
               ? fs::path(name)
               : identity.session_id / source.parent_path().lexically_relative(subagents.parent_path()) / name;
  }

  [[nodiscard]] std::vector<std::string> resume_command(const std::string& session_id,
                                                        const fs::path& /*file*/) const override {
    return {"claude", "--resume", session_id};
  }
};

} // namespace

std::array<std::string_view, 2> sessions_named_in(Json entry) {
  return {entry["sessionId"].string(), entry["parentSessionId"].string()};
}

Identity identity_in_layout(const fs::path& path) {
  constexpr std::string_view agent_prefix = "agent-";
  const std::string stem = stem_of(path);
  const fs::path subagents = folder_above(path, "subagents");
  if (!jsonl_files().is_named_so(path.native()) || stem.starts_with(agent_prefix) == subagents.empty()) {
    return {};
  }
  return subagents.empty() ? Identity{stem}
                           : Identity{subagents.parent_path().filename(), stem.substr(agent_prefix.size())};
}

fs::path usual_place(const Identity& identity) {
  return identity.session_id + (identity.agent_id.empty() ? "" : "/subagents/agent-" + identity.agent_id) + ".jsonl";
}

fs::path home() {
  for (const auto& [variable, below] : {std::pair{"CLAUDE_CONFIG_DIR", ""}, {"HOME", ".claude"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
      return fs::path(value) / below;
    }
  }
  return {};
}

bool is_compactor_file(const fs::path& path) {
  return sub_agents().is_compactor(text::after(path.filename().native(), "agent-"));
}

std::string sidecar_name(const std::string& agent_id) {
  return sidecar_of("agent-" + agent_id + ".jsonl");
}

const Harness& harness() {
  static const ClaudeCodeLayout layout;
  static const ClaudeCodeAttachments attachments;
  static const ClaudeCodeRestore restore;
  static const Harness all{.name = "claude-code",
                           .format = format(),
                           .sub_agents = sub_agents(),
                           .sources = {&jsonl_files()},
                           .layout = &layout,
                           .attachments = &attachments,
                           .restore = &restore,
                           .hooks = hooks()};
  return all;
}

} // namespace annals::harness::claude_code
