#include "cli/ingest_report.hpp"

#include "cli/display.hpp"
#include "cli/summary.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::cli {
namespace {

class IngestSummary : Summary {
public:
  IngestSummary(const IngestReport& report, const Console& console)
      : Summary(console), report_(report), console_(console) {}

  std::string whole() {
    add_title(report_.dry_run ? "Dry run, nothing written. Destination" : "Destination", report_.root.native());
    add_line("Store", inert(report_.store.native()));
    add_totals();
    add_left_out();
    add_orphans();
    add_failures();
    return text();
  }

private:
  void add_totals() {
    Counts transcripts;
    Counts attachments;
    Counts masks;
    std::uint64_t damaged = 0;
    const auto count = [&](const auto& item, Counts& statuses) {
      ++statuses[item.status];
      for (const auto& [kind, number] : item.redactions) {
        masks[kind] += number;
      }
    };
    for (const auto& file : report_.captured) {
      count(file, transcripts);
      damaged += file.damaged_lines;
    }
    for (const auto& file : report_.attachments) {
      count(file, attachments);
    }
    const bool none_found = report_.skipped.empty() && report_.orphans.empty() && report_.failed.empty();
    const std::string nothing = none_found ? "none found" : "none stored";
    add_line("Transcripts", transcripts.empty() ? nothing : console_.styled(listed(transcripts), Style::green));
    add_line("Attachments", listed(attachments));
    add_line("Masked", listed(masks));
    add_line("Damaged", damaged == 0 ? "" : counted(damaged, "line") + " did not parse; redacted as text, and kept");
  }

  void add_left_out() {
    std::vector<std::string> held;
    for (const auto& file : report_.captured) {
      if (file.held_back_bytes > 0) {
        held.push_back(fmt::format("{}: {}", file.path.string(), counted(file.held_back_bytes, "byte")));
      }
    }
    add_section("Held back, as the end of the file is unfinished; a later run takes it once it is whole:", held,
                Style::yellow);

    Counts owners;
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& file : report_.skipped) {
      if (!file.root_commit.empty()) {
        ++owners[file.root_commit];
      } else {
        by_reason[file.reason].push_back(
            fmt::format("{}: {}{}", file.path.string(), file.detail,
                        file.stored_before ? "; what was stored before stays, and nothing is added" : ""));
      }
    }
    for (const auto& [owner, count] : owners) {
      by_reason["owned-elsewhere"].push_back(
          fmt::format("{} of the repository with root commit {}", counted(count, "transcript"), owner));
    }
    for (const auto& file : report_.attachments) {
      if (file.reason == "binary" || file.reason == "no-transcript") {
        by_reason[file.reason].push_back(fmt::format("{}: {}", file.path.string(), file.error));
      }
    }
    for (const auto& [reason, lines] : by_reason) {
      add_section(fmt::format("Skipped, {}:", reason), lines, Style::yellow);
    }
  }

  void add_orphans() {
    std::vector<std::string> lines;
    for (const auto& [project, count] : orphans_by_project(report_)) {
      lines.push_back(
          fmt::format("{:>17}  {}", counted(count, "transcript"),
                      project.empty() ? "with no project or directory to name" : "--adopt " + shell_quoted(project)));
    }
    add_section("Orphans, which no repository on this machine owns. To claim a project, add its flag:", lines,
                Style::yellow, all);
  }

  void add_failures() {
    std::vector<std::string> lines;
    const auto add = [&](const auto& file) {
      lines.push_back(fmt::format("{}: {}", file.reason, io::about(file.path, file.error)));
    };
    std::ranges::for_each(report_.failed, add);
    for (const auto& file : report_.attachments) {
      if (file.status == "failed") {
        add(file);
      }
    }
    add_section("Failed, and not stored:", lines, Style::red, all);
  }

  const IngestReport& report_;
  const Console& console_;
};

} // namespace

void write_report(const IngestReport& report, io::JsonWriter& json) {
  json.key("destination").object([&] {
    json.field("root", report.root.native())
        .field("root_commit", report.root_commit)
        .field("store", report.store.native());
  });
  json.field("dry_run", report.dry_run);
  json.key("captured").objects(report.captured, [&](const IngestReport::Captured& file) {
    json.field("path", file.path.native()).field("record_id", file.record_id).field("harness", file.harness);
    json.field("session_id", file.session_id).nullable("agent_id", file.agent_id);
    json.field("status", file.status).field("wrote", file.wrote);
    json.field("via", file.via).nullable("adopted_project", file.adopted_project).field("redactions", file.redactions);
    json.field("damaged_lines", file.damaged_lines).field("held_back_bytes", file.held_back_bytes);
  });
  json.key("skipped").objects(report.skipped, [&](const IngestReport::Skipped& file) {
    json.field("path", file.path.native()).field("reason", file.reason).nullable("detail", file.detail);
    json.nullable("session_id", file.session_id).nullable("root_sha", file.root_commit);
    json.field("stored_before", file.stored_before);
  });
  json.key("orphans").objects(report.orphans, [&](const IngestReport::Orphan& file) {
    json.field("path", file.path.native()).nullable("project", file.project);
    json.field("session_id", file.session_id).nullable("cwd", file.cwd);
  });
  json.key("failed").objects(report.failed, [&](const IngestReport::Failed& file) {
    json.field("path", file.path.native()).field("reason", file.reason).field("error", file.error);
  });
  json.key("attachments").objects(report.attachments, [&](const IngestReport::Attachment& file) {
    json.field("path", file.path.native()).field("kind", file.kind).nullable("session_id", file.session_id);
    json.nullable("record_id", file.record_id).field("status", file.status).field("wrote", file.wrote);
    json.nullable("reason", file.reason).nullable("error", file.error).field("redactions", file.redactions);
  });
  json.field("notices", report.notices);
}

std::string summary_of(const IngestReport& report, const Console& console) {
  return IngestSummary(report, console).whole();
}

Counts orphans_by_project(const IngestReport& report) {
  Counts projects;
  for (const auto& orphan : report.orphans) {
    ++projects[orphan.project];
  }
  return projects;
}

} // namespace annals::cli
