// A request is recorded twice. Its `response` has the parts that the view shows, which know of failures and sub-agents.
// Its result may have the model's rounds, which know the calls' arguments and output.
#include "harness/vscode/vscode.hpp"

#include "os/path_text.hpp"
#include "text/text.hpp"

#include <deque>

namespace annals::harness::vscode {
namespace {

/// Text and the invocations that follow it, as the view shows them.
struct Shown {
  std::string thinking;
  std::string text;
  std::vector<Json> invocations;
};

bool is_invocation(Json part) {
  return part["kind"].string() == "toolInvocationSerialized";
}

std::string_view command_of(Json invocation) {
  const Json terminal = invocation["toolSpecificData"];
  return (terminal["commandLine"] ? terminal["commandLine"]["original"] : terminal["command"]).string();
}

std::string text_of(Json part) {
  const std::string_view kind = part["kind"].string();
  if (kind == "inlineReference") {
    const Json target = part["inlineReference"];
    const std::string_view path = (target["uri"] ? target["uri"] : target)["path"].string();
    const std::string_view name = (part["name"] ? part["name"] : target["name"]).string();
    return std::string(name.empty() ? os::name_of(path) : name);
  }
  if (text::is_listed(kind, "markdownContent markdownVuln")) {
    return text_in(part["content"]);
  }
  return kind.empty() ? text_in(part) : "";
}

/// The main thread's parts, in rounds.
std::vector<Shown> shown_in(Json parts) {
  std::vector<Shown> rounds;
  for (const Json part : parts.each()) {
    const std::string thinking = part["kind"].string() == "thinking" ? text_in(part["value"]) : "";
    std::string said = text_of(part);
    if (said.find_first_not_of("`\n") == npos && text::contains(said, "\n```")) { // The frame around an edit.
      said.clear();
    }
    if (part["subAgentInvocationId"] || (thinking.empty() && said.empty() && !is_invocation(part))) {
      continue;
    }
    if (rounds.empty() || (!is_invocation(part) && !rounds.back().invocations.empty())) {
      rounds.emplace_back();
    }
    rounds.back().thinking += thinking;
    rounds.back().text += said;
    if (is_invocation(part) && part["toolId"].string() != "vscode_editFile_internal") {
      rounds.back().invocations.push_back(part);
    }
  }
  return rounds;
}

/// Joins the text of a tree of prompt elements, and collects its other leaves, such as images.
void read_tree(Json node, std::string& text, std::vector<Json>& others) {
  if (!node["text"].is_string() && (!node["children"].is_array() || node["props"]["src"])) {
    others.push_back(node);
  }
  if (node["lineBreakBefore"].boolean() == true && !text.empty() && !text.ends_with('\n')) {
    text += '\n';
  }
  text += node["text"].string();
  for (const Json child : node["children"].each()) {
    read_tree(child, text, others);
  }
}

/// A tree holds a file line by line, where neither a rule for secrets nor a search would see what spans lines. So it is
/// stored as the plain text that the model got, in the form that VS Code has for that.
void write_flattened(Json result, json::Writer& json) {
  constexpr int text_part = 21;
  constexpr int tree_part = 23;
  const auto write_part = [&](Json part) {
    if (!part["value"]["node"]["children"].is_array() || part["value"]["node"]["props"]["src"]) {
      json.raw(part.minified());
      return;
    }
    std::string joined;
    std::vector<Json> others;
    read_tree(part["value"]["node"], joined, others);
    json.object([&] { json.field("$mid", text_part).field("value", joined); });
    for (const Json node : others) {
      json.object(
          [&] { json.field("$mid", tree_part).key("value").object([&] { json.key("node").raw(node.minified()); }); });
    }
  };
  if (result["content"].is_array()) {
    write_replacing(result, "content", json, [&](Json parts) { json.array(parts.items(), write_part); });
  } else {
    json.raw(result.minified());
  }
}

class Rounds {
public:
  explicit Rounds(Json request) : model_(model_in(request)) {
    for (const Json part : request["response"].each()) {
      if (is_invocation(part) && part["subAgentInvocationId"]) {
        of_agents_[part["subAgentInvocationId"].string()].push_back(part);
      } else if (is_invocation(part)) {
        by_id_.emplace(part["toolCallId"].string(), part);
        by_command_[command_of(part)].push_back(part);
      }
    }
    for (const auto& [id, result] : request["result"]["metadata"]["toolCallResults"].members()) {
      results_.emplace(id, result);
    }
  }

  /// The last round also gets the results that no call names.
  void add_recorded(Json round, bool is_last) {
    std::map<std::string_view, Json> invocations;
    std::map<std::string_view, Json> results;
    for (const Json call : round["toolCalls"].each()) {
      results.insert(results_.extract(call["id"].string()));
      if (const Json invocation = invocation_of(call)) {
        invocations.emplace(call["id"].string(), invocation);
      }
    }
    if (is_last) {
      results.merge(results_);
    }
    json::Writer json;
    json.object([&] {
      json.key("round").raw(round.minified()).field("model", model_).key("results").object([&] {
        for (const auto& [id, result] : results) {
          write_flattened(result, json.key(id));
        }
      });
      write_invocations(invocations, json);
    });
    lines.emplace_back(time_in(round["timestamp"]), json.text());
    add_agents(invocations);
  }

  /// `agent` is the invocation of the sub-agent whose round this is, if any.
  void add_derived(const Shown& round, std::string_view prompt = "", Json agent = {}) {
    std::map<std::string_view, Json> invocations;
    json::Writer json;
    json.object([&] {
      json.key("round").object([&] {
        json.key("thinking").object([&] { json.field("text", round.thinking); }).field("response", round.text);
        json.key("toolCalls").objects(round.invocations, [&](Json invocation) {
          json.field("id", invocation["toolCallId"].string()).field("name", invocation["toolId"].string());
          invocations.emplace(invocation["toolCallId"].string(), invocation);
        });
      });
      json.field("model", agent ? agent["toolSpecificData"]["modelName"].string() : model_).field("is_derived", true);
      if (agent) {
        json.field("agent_id", agent["toolCallId"].string()).field("prompt", prompt);
        json.field("agent_type", agent["toolSpecificData"]["agentName"].string());
      }
      write_invocations(invocations, json);
    });
    lines.emplace_back(std::nullopt, json.text());
    add_agents(invocations);
  }

  std::vector<std::pair<Time, std::string>> lines;

private:
  static void write_invocations(const std::map<std::string_view, Json>& invocations, json::Writer& json) {
    json.key("invocations").object([&] {
      for (const auto& [id, invocation] : invocations) {
        json.key(id).raw(invocation.minified());
      }
    });
  }

  /// Older versions give an invocation an id of its own, and then only a terminal's can be told, by its command.
  Json invocation_of(Json call) {
    for (const std::string_view id : {call["id"].string(), text::before(call["id"].string(), "__vscode-")}) {
      if (const auto found = by_id_.extract(id)) {
        return found.mapped();
      }
    }
    const std::string_view command = parser_.parse(call["arguments"].string())["command"].string();
    const auto same = command.empty() ? by_command_.end() : by_command_.find(command);
    if (same == by_command_.end() || same->second.empty()) {
      return {};
    }
    const Json first = same->second.front();
    same->second.pop_front();
    return first;
  }

  void add_agents(const std::map<std::string_view, Json>& invocations) {
    for (const auto& [id, invocation] : invocations) {
      const Json agent = invocation["toolSpecificData"];
      if (agent["kind"].string() != "subagent" || !agents_.insert(invocation["toolCallId"].string()).second ||
          depth_ > max_agent_depth) {
        continue;
      }
      ++depth_;
      add_derived({}, agent["prompt"].string(), invocation);
      for (const Json call : of_agents_[invocation["toolCallId"].string()]) {
        add_derived({.invocations = {call}}, "", invocation);
      }
      add_derived({.text = std::string(agent["result"].string())}, "", invocation);
      --depth_;
    }
  }

  static constexpr std::size_t max_agent_depth = 32;

  std::string_view model_;
  json::Parser parser_;
  std::map<std::string_view, Json> results_;
  std::map<std::string_view, Json> by_id_;
  std::map<std::string_view, std::deque<Json>> by_command_;
  std::map<std::string_view, std::vector<Json>> of_agents_;
  std::set<std::string_view> agents_;
  std::size_t depth_ = 0;
};

} // namespace

std::vector<std::pair<Time, std::string>> rounds_of(Json request) {
  const std::vector<Json> recorded = request["result"]["metadata"]["toolCallRounds"].items();
  Rounds rounds(request);
  for (std::size_t index = 0; index < recorded.size(); ++index) {
    rounds.add_recorded(recorded[index], index + 1 == recorded.size());
  }
  const std::vector<Shown> shown = shown_in(request["response"]);
  if (recorded.empty()) {
    std::ranges::for_each(shown, [&](const Shown& round) { rounds.add_derived(round); });
  } else if (!shown.empty() && shown.back().invocations.empty() && !recorded.back()["toolCalls"].items().empty() &&
             text::trimmed(shown.back().text) != text::trimmed(recorded.back()["response"].string())) {
    rounds.add_derived(shown.back()); // The request was cut short in a round that was never recorded.
  }
  return std::move(rounds.lines);
}

} // namespace annals::harness::vscode
