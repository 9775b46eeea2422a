#include "stream/agent/source.hpp"

#include "corpus/target.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

namespace annals::stream {
namespace {

using transcript::EventLog;

constexpr std::size_t max_labels = 500;

/// A label's last part, with its launch prefix; and what precedes that.
Branch branch_of(const std::string& label) {
  Branch branch{label};
  for (std::size_t at = 0; at < label.size();) {
    const auto [launch, instance] = split_label(std::string_view(label).substr(at));
    branch.parent_label = label.substr(0, at == 0 ? 0 : at - 1);
    branch.name = branch.type = without_instance_suffix(instance);
    branch.background = launch == "bg.";
    at += launch.size() + instance.size() + 1;
  }
  return branch;
}

class EventLogSource final : public AgentSource {
public:
  EventLogSource(const fs::path& file, const transcript::EventLogScope& scope) : log_(file, scope), file_(file) {
    std::set<std::string> owners;
    for (const transcript::EventLogScope& match : log_.matches()) {
      owners.insert(fmt::format("--app {} --user {}", match.app, match.user));
    }
    if (owners.empty()) {
      throw Error("no-such-target", fmt::format("{} has no session {}", file.string(), scope.session_id));
    }
    if (owners.size() > 1) {
      corpus::refuse_ambiguous("session " + scope.session_id, owners);
    }
    shelf.session_id = scope.session_id;
  }

  Names names(std::string_view name) override {
    Names found;
    try {
      log_.labels(name, [&](std::string_view label) {
        if (found.labels.size() >= max_labels && !io::contains(label, name)) {
          found.scan_failure = fmt::format("the scan stops at {} labels", max_labels);
          return false;
        }
        found.labels.emplace(label);
        return true;
      });
    } catch (const Error& error) {
      found.scan_failure = error.what();
    }
    return found;
  }

  AgentPage page(const Query& query, const std::string& since, std::size_t limit) override {
    const std::optional<std::uint64_t> cursor = io::whole_number(since);
    if (!cursor && !since.empty()) {
      shelf.notices.emplace_back(bad_cursor_notice);
    }
    std::uint64_t reached = cursor.value_or(0);
    AgentPage page;
    log_.rows(reached, [&](const EventLog::Row& row) {
      if (!query.covers(row.branch)) {
        return true;
      }
      if (page.events.size() + page.unreadable == limit) {
        page.truncated = true;
        return false;
      }
      reached = row.seq;
      if (std::string entry = row.entry(); !entry.empty()) {
        page.events.push_back({std::string(row.branch), std::move(entry), {file_, false}, row.seq});
      } else {
        ++page.unreadable;
      }
      return true;
    });
    page.next_since = std::to_string(reached);
    return page;
  }

  std::vector<Branch> branches() override {
    std::set<std::string, std::less<>> seen;
    std::vector<Branch> all;
    log_.rows(0, [&](const EventLog::Row& row) {
      if (!seen.contains(row.branch)) {
        all.push_back(branch_of(*seen.emplace(row.branch).first));
      }
      return true;
    });
    return all;
  }

  void visit(const std::function<void(const std::string&, io::Json)>& visit) override {
    io::JsonParser parser;
    log_.rows(0, [&](const EventLog::Row& row) {
      visit(std::string(row.branch), parser.parse(row.entry()));
      return true;
    });
  }

private:
  EventLog log_;
  fs::path file_;
};

} // namespace

std::unique_ptr<AgentSource> event_log_agents(const fs::path& file, const transcript::EventLogScope& scope) {
  return std::make_unique<EventLogSource>(file, scope);
}

} // namespace annals::stream
