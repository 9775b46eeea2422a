#include "harness/antigravity/antigravity.hpp"

#include "harness/antigravity/conversations.hpp"
#include "harness/marked_state.hpp"
#include "harness/rewritten_lines.hpp"
#include "os/log.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"
#include "text/time.hpp"
#include "json/writer.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

namespace annals::harness::antigravity {
namespace {

/// The conversation's folder; empty if `file` does not lie in the logs of one.
fs::path folder_of(const fs::path& file) {
  return file.parent_path().native().ends_with(fmt::format("/{}", logs_path))
             ? file.parent_path().parent_path().parent_path()
             : fs::path();
}

/// The file called `name` beside `file`, if that is one of the twins; empty if there is none.
fs::path twin_of(const fs::path& file, std::string_view name) {
  std::error_code ignored;
  const bool is_twin = file.filename() == full_name || file.filename() == short_name;
  return is_twin && fs::is_regular_file(file.parent_path() / name, ignored) ? file.parent_path() / name : fs::path();
}

struct Step {
  std::string_view kind;
  std::string id; ///< Its number and its time, since a rewind uses numbers again.
  std::int64_t index = -1;
  Time time;
  std::string data;
  std::string type;
  std::size_t calls = 0;
  bool is_result = false;
  bool is_running = false;
  bool is_undone = false;
};

/// A step that was written while it ran gives way to its later version.
std::vector<Step> steps_in(const fs::path& file, ThreadState& state) {
  const std::string_view kind = text::contains(file.filename().native(), "_full") ? step_kind : short_step_kind;
  std::vector<Step> steps;
  std::map<std::string, std::size_t> running;
  visit_lines(file, state, [&](std::string_view line, Json entry) {
    Step step{.kind = kind,
              .index = std::max<std::int64_t>(entry["step_index"].integer().value_or(-1), -1),
              .time = text::parse_time(entry["created_at"].string()),
              .data = entry ? entry.minified() : std::string(line),
              .type = std::string(entry["type"].string()),
              .calls = entry["tool_calls"].items().size(),
              .is_result = is_result(entry),
              .is_running = text::is_listed(entry["status"].string(), "RUNNING GENERATING PENDING")};
    step.id = fmt::format("{}@{}", step.index, step.time.value_or(0) / 1000);
    const auto earlier = running.extract(step.id);
    const std::size_t place = earlier ? earlier.mapped() : steps.size();
    if (step.is_running) {
      running.emplace(step.id, place);
    }
    (earlier ? steps[place] : steps.emplace_back()) = std::move(step);
  });
  return steps;
}

/// The full transcript's steps, and by their times those that only its twin has: either file may be behind.
std::vector<Step> steps_of_twins(const fs::path& file, ThreadState& state) {
  const fs::path full = twin_of(file, full_name);
  const fs::path twin = twin_of(file, short_name);
  if (full.empty() || twin.empty()) {
    return steps_in(file, state);
  }
  std::vector<Step> steps = steps_in(full, state);
  std::set<std::string> ids;
  std::ranges::transform(steps, std::inserter(ids, ids.end()), &Step::id);
  std::vector<Step> others = steps_in(twin, state);
  std::erase_if(others, [&](const Step& step) { return ids.contains(step.id); });
  std::vector<Step> all;
  auto other = others.begin();
  for (Step& step : steps) {
    for (; other != others.end() && std::pair(other->time, other->index) < std::pair(step.time, step.index); ++other) {
      all.push_back(std::move(*other));
    }
    all.push_back(std::move(step));
  }
  std::move(other, others.end(), std::back_inserter(all));
  return all;
}

/// Other steps are written out of order at times, so only a prompt that takes an earlier prompt's number is a rewind.
void mark_rewound(std::vector<Step>& steps) {
  std::vector<std::size_t> prompts;
  std::vector<std::size_t> live;
  for (std::size_t at = 0; at < steps.size(); live.push_back(at++)) {
    if (steps[at].type != "USER_INPUT" || steps[at].index < 0) {
      continue;
    }
    for (; !prompts.empty() && steps[prompts.back()].index >= steps[at].index; prompts.pop_back()) {
      for (; !live.empty() && live.back() >= prompts.back(); live.pop_back()) {
        steps[live.back()].is_undone = true;
      }
    }
    prompts.push_back(at);
  }
}

/// The results of a response's calls have the numbers that follow its own.
void add_steps(std::vector<Step> steps, ThreadState& state) {
  if (!steps.empty() && steps.back().is_running && steps.back().type == "PLANNER_RESPONSE") {
    state.add_waiting(steps.back().data.size());
    steps.pop_back();
  }
  mark_rewound(steps);
  const Step* caller = nullptr;
  for (Step& step : steps) {
    caller = step.calls > 0 && step.index >= 0 ? &step : caller;
    if (step.is_result && caller != nullptr && step.index > caller->index) {
      const std::size_t call = std::min(static_cast<std::size_t>(step.index - caller->index), caller->calls) - 1;
      step.data =
          with_member(std::move(step.data), "call_id", json::Writer().value(call_id_of(caller->id, call)).text());
    }
    state.add(step.kind, step.id, step.time,
              step.is_undone ? marked_undone(std::move(step.data)) : std::move(step.data));
  }
}

/// A checkpoint tells the model where its own log lies.
std::string id_of_copy(const fs::path& file) {
  const std::string folder = file.parent_path().filename();
  std::string id;
  ThreadState unused;
  visit_lines(file, unused, [&](std::string_view /*line*/, Json step) {
    const std::string_view logs =
        step["type"].string() == "CHECKPOINT" ? text::after(step["content"].string(), "# Conversation Logs") : "";
    id = id.empty() ? text::before(text::after(logs, "/brain/"), "/") : id;
  });
  const std::string stem = plain_name(file).stem();
  return id_of_stray(file, model::is_uuid(id) ? id : (model::is_uuid(folder) ? folder : stem));
}

class Transcripts final : public Source {
public:
  /// Other programs use these names too, so outside the layout the first line decides.
  [[nodiscard]] bool is_named_so(std::string_view path) const override {
    const std::string_view name = text::before(os::name_of(path), ".zst");
    if ((name != full_name && name != short_name) || !folder_of(path).empty()) {
      return name == full_name || name == short_name;
    }
    try {
      std::string head(256, '\0');
      head.resize(os::File::open(path).read_at(0, head.data(), head.size()));
      return recognises(path, head);
    } catch (const Error& error) { // It is then reported as any JSONL file.
      os::log_failure("looking into a transcript", error);
      return false;
    }
  }

  [[nodiscard]] bool recognises(const fs::path& /*path*/, std::string_view head) const override {
    return opens_with(head, {R"({"step_index":)"}) && text::contains(head, R"("source")") &&
           text::contains(head, R"("created_at")");
  }

  /// Both twins are one item, under the full transcript's name.
  [[nodiscard]] std::vector<SourceItem> list(const fs::path& path, const os::FileStamp& /*stamp*/) const override {
    const fs::path full = twin_of(path, full_name);
    SourceItem item{full.empty() ? path : full};
    item.change_token = os::FileStamp::at(item.locator.c_str());
    const os::FileStamp twin = os::FileStamp::at(twin_of(path, short_name));
    const fs::path folder = folder_of(path);
    const Conversation noted =
        folder.empty() ? Conversation() : conversation_in(folder.parent_path(), folder.filename(), false);
    const std::string others = twin.text() + noted.title + json::Writer().value(noted.directories).text();
    item.change_token.inode = hash::id_hash(item.change_token.inode, hash::id_hash(others));
    item.change_token.changed_ns = std::max(item.change_token.changed_ns, twin.changed_ns);
    return {item};
  }

  [[nodiscard]] std::unique_ptr<os::ByteSource> open(const std::string& locator) const override {
    const fs::path file = fs::absolute(locator).lexically_normal();
    const fs::path folder = folder_of(file);
    const std::string id = folder.empty() ? id_of_copy(file) : folder.filename().native();
    const Conversation noted = folder.empty() ? Conversation() : conversation_in(folder.parent_path(), id, true);
    ThreadHeader header{.session_id = noted.ancestors.empty() ? id : noted.ancestors.back(),
                        .agent_id = noted.ancestors.empty() ? "" : id,
                        .directory = noted.directories.empty() ? "" : noted.directories.front()};
    if (noted.ancestors.size() > 1) {
      header.lineage.emplace("parent_agent_id", noted.ancestors.front());
    }
    return std::make_unique<ThreadState>(harness_name, header, [file, noted](ThreadState& state) {
      json::Writer facts;
      facts.object([&] {
        facts.nullable("title", noted.title).field(other_directories_key, noted.directories | std::views::drop(1));
      });
      state.add(facts_kind, facts_kind, std::nullopt, facts.text());
      add_steps(steps_of_twins(file, state), state);
    });
  }
};

class AntigravityLayout final : public StateLayout {
public:
  [[nodiscard]] std::vector<fs::path> usual_places() const override {
    const fs::path own = folder_from("GEMINI_HOME", home_folder() / ".gemini");
    return {own / "antigravity-cli/brain", own / "antigravity/brain", own / "antigravity-ide/brain"};
  }

  [[nodiscard]] Location locate(const fs::path& path, const Identity& identity) const override {
    const fs::path folder = folder_of(path);
    return folder.empty() ? StateLayout::locate(path, identity)
                          : Location{.relative_path = plain_name(path).lexically_relative(folder.parent_path())};
  }

  [[nodiscard]] Reach reach_of(const fs::path& path, const Identity& identity) const override {
    constexpr std::size_t depth_of_logs = 4;
    const fs::path folder = folder_of(path);
    return folder.empty() ? StateLayout::reach_of(path, identity) : Reach{folder.parent_path(), depth_of_logs};
  }
};

} // namespace

const Harness& harness() {
  static const Transcripts transcripts;
  static const AntigravityLayout layout;
  static const Harness all{.name = harness_name,
                           .format = format(),
                           .sub_agents = sub_agents(),
                           .sources = {&transcripts},
                           .layout = &layout,
                           .hooks = hooks()};
  return all;
}

} // namespace annals::harness::antigravity
