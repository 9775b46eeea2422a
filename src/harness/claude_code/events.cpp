// Claude Code puts much into "user" entries that no user said: tools' results, and its own remarks in tags.
#include "harness/claude_code/claude_code.hpp"

#include "harness/events.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::harness::claude_code {
namespace {

using Kind = Event::Kind;
using Events = std::vector<Event>;

/// Reminders are meant for the model, and stand before or after the text.
std::string_view without_reminders(std::string_view text) {
  return without_elements(text, "system-reminder");
}

/// A sub-agent's answer may follow a line that tells the model how to read it.
std::string_view without_hand_back(std::string_view text) {
  return text.starts_with("[Subagent hand-back]") && text::contains(text, "\n") ? text::trimmed(text::after(text, "\n"))
                                                                                : text;
}

std::string note_for(Json block) {
  const std::string_view type = block["type"].string();
  if (type == "tool_reference") {
    return std::string(block["tool_name"].string());
  }
  if (block["title"] && block["url"]) {
    return worded<"{} ({})">(block["title"].string(), block["url"].string());
  }
  return media_note(type, block["source"]["media_type"].string(), block["source"]["data"].string());
}

Spill spill_in(std::string_view text) {
  std::string path(text::trimmed(text::before(text::after(tagged(text, "persisted-output"), "saved to: "), "\n")));
  std::ranges::replace(path, '\\', '/');
  const std::string_view session_folder = text::before(path, "/tool-results/");
  const Spill spill{std::string(os::name_of(session_folder)), std::string(text::after(path, "/tool-results/"))};
  const auto is_plain = [](std::string_view name) {
    return !name.empty() && !name.starts_with('.') &&
           std::ranges::all_of(name, [](char c) { return text::is_word(c) || text::is_one_of(c, "-.@:"); });
  };
  return is_plain(spill.session_id) && is_plain(spill.name) ? spill : Spill{};
}

Event result_event(Json block) {
  Event event{.kind = Kind::result,
              .failed = block["is_error"].boolean() == true,
              .call_id = std::string(block["tool_use_id"].string())};
  add_line(event.text, without_hand_back(without_reminders(block["content"].string())));
  for (const Json part : block["content"].each()) {
    add_line(event.text,
             part["text"] ? std::string(without_hand_back(without_reminders(part["text"].string()))) : note_for(part));
  }
  if (event.text.starts_with("<tool_use_error>")) {
    event.text = std::string(tagged(event.text, "tool_use_error"));
    event.failed = true;
  } else if (event.text.starts_with("<persisted-output>")) {
    event.spill = spill_in(event.text);
    const std::string_view notice = tagged(event.text, "persisted-output");
    event.text =
        event.spill.name.empty()
            ? std::string(notice)
            : worded<"{}, so it is kept in {}. It begins:\n{}">(text::before(notice, ". Full output"), event.spill.name,
                                                                text::after(text::after(notice, "\nPreview"), "\n"));
  }
  return event;
}

/// Some versions pass on a prompt that was typed in mid-turn only inside a reminder.
void read_reminded_prompts(std::string_view text, Events& events) {
  for (std::string_view rest = text.substr(std::min(text.find("<system-reminder>\nThe user sent "), text.size()));
       !rest.empty(); rest = text::after(rest, "</system-reminder>")) {
    if (const std::string_view reminder = tagged(rest, "system-reminder");
        reminder.starts_with("The user sent ") && text::trimmed(text).ends_with("</system-reminder>")) {
      const std::string_view said = text::before(text::after(reminder, ":\n"), "\n\nPlease address this message");
      add_event(events, Kind::message, "user", text::before(said, "\n\nIMPORTANT: After completing"));
    }
  }
}

/// A user who rejects a call may say why, and that is written only into the call's result.
void read_result(Json block, Events& events) {
  Event& result = events.emplace_back(result_event(block));
  for (const std::string_view lead : {"the user said:\n", "the following reason for the rejection:"}) {
    if (const std::size_t at = result.failed && result.text.starts_with("The user doesn't want to proceed")
                                   ? result.text.find(lead)
                                   : npos;
        at != npos) {
      const std::string said(
          text::trimmed(text::before(result.text.substr(at + lead.size()), "\n\nNote: The user's next message")));
      result.text.resize(at + lead.size());
      add_event(events, Kind::message, "user", said);
      return;
    }
  }
}

void read_user_text(std::string_view whole, std::string_view speaker, Events& events) {
  const std::string_view text = text::trimmed(
      without_elements(whole, "system-reminder ide_opened_file ide_selection ide_diagnostics local-command-caveat "
                              "user-prompt-submit-hook session-start-hook"));
  const std::string_view tag = opening_tag(text);
  if (text::is_listed(tag, "command-name command-message")) {
    add_event(events, Kind::message, speaker,
              fmt::format("{} {}", tagged(text, "command-name"), tagged(text, "command-args")));
  } else if (tag == "user-memory-input") {
    add_event(events, Kind::message, speaker, worded<"# {}">(tagged(text, tag)));
  } else if (tag == "bash-input") {
    add_event(events, Kind::message, speaker, worded<"! {}">(tagged(text, tag)));
  } else if (text::is_listed(tag, "bash-stdout bash-stderr local-command-stdout local-command-stderr")) {
    const std::string_view stem = tag.substr(0, tag.rfind('-'));
    add_event(events, Kind::result, "", tagged(text, fmt::format("{}-stdout", stem)));
    add_event(events, Kind::result, "", tagged(text, fmt::format("{}-stderr", stem)), true);
  } else if (tag == "task-notification") {
    std::string note(tagged(text, "summary"));
    add_line(note, without_hand_back(tagged(text, "result")));
    add_event(events, Kind::note, "system", note.empty() ? tagged(text, tag) : note,
              tagged(text, "status") == "failed");
  } else if (tag == "teammate-message") {
    const std::string_view sender = text::before(text::after(text::before(text, ">"), "teammate_id=\""), "\"");
    const std::string_view said = text::trimmed(text::after(text, ">"));
    add_event(events, Kind::message, "agent",
              worded<"{}: {}">(sender, text::trimmed(said.substr(0, said.rfind("</teammate-message>")))));
  } else if (text::is_listed(tag, "agent-message cross-session-message")) {
    add_event(events, Kind::message, "agent",
              without_hand_back(text::trimmed(text::before(text::after(text, ">"), fmt::format("</{}>", tag)))));
  } else if (text.starts_with("[Request interrupted") || text.starts_with("Stop hook feedback:\n")) {
    add_event(events, Kind::note, "system", text);
  } else if (!text.starts_with("Base directory for this skill: ")) {
    add_event(events, Kind::message, speaker, text);
  }
}

/// `sender` is the entry, or the attachment that holds a queued prompt.
std::string_view speaker_of(Json entry, Json sender) {
  const std::string_view origin = sender["origin"]["kind"].string();
  if (entry["isSidechain"].boolean() == true) {
    return "parent";
  }
  if (text::is_listed(origin, "peer coordinator")) {
    return "agent";
  }
  return origin == "task-notification" || sender["promptSource"].string() == "system" ? "system" : "user";
}

void read_user_content(Json entry, Json sender, Json content, Events& events) {
  const std::string_view speaker = speaker_of(entry, sender);
  const auto read_text = [&](std::string_view text) {
    if (entry["isCompactSummary"].boolean() == true) {
      add_event(events, Kind::note, "system", text);
    } else if (sender["isMeta"].boolean() != true) {
      read_user_text(text, speaker, events);
    }
  };
  read_text(content.string());
  for (const Json block : content.each()) {
    if (const std::string_view type = block["type"].string(); type == "tool_result") {
      read_result(block, events);
      read_reminded_prompts(block["content"].string(), events);
      for (const Json part : block["content"].each()) {
        read_reminded_prompts(part["text"].string(), events);
      }
    } else if (type == "text") {
      read_text(block["text"].string());
    } else if (sender["isMeta"].boolean() != true) {
      add_event(events, Kind::note, speaker, note_for(block));
    }
  }
}

void read_assistant(Json entry, Events& events) {
  const std::string_view speaker = entry["isSidechain"].boolean() == true ? "agent" : "claude";
  const bool failed = entry["isApiErrorMessage"].boolean() == true;
  const Json content = entry["message"]["content"];
  add_event(events, Kind::message, speaker, content.string(), failed);
  for (const Json block : content.each()) {
    if (const std::string_view type = block["type"].string(); type == "text") {
      add_event(events, Kind::message, speaker, block["text"].string(), failed);
    } else if (type.ends_with("thinking")) {
      add_event(events, Kind::thinking, speaker, block["thinking"].string());
    } else if (type.ends_with("tool_use")) {
      events.push_back(call_event(speaker, block["name"].string(), block["id"].string(), block["input"]));
    } else if (type.ends_with("tool_result")) {
      events.push_back(result_event(block));
    } else {
      add_event(events, Kind::note, speaker, note_for(block));
    }
  }
}

std::string api_error_text(Json error) {
  std::string_view cause;
  for (const Json message : {error["error"]["error"]["message"], error["error"]["message"], error["message"],
                             error["formatted"], error["cause"]["code"], error}) {
    cause = cause.empty() ? message.string() : cause;
  }
  const auto status = error["status"].integer();
  return worded<"API error{}{}{}">(status ? fmt::format(" {}", *status) : "", cause.empty() ? "" : ": ", cause);
}

void read_system(Json entry, Events& events) {
  const std::string_view subtype = entry["subtype"].string();
  const std::string_view content = entry["content"].string();
  if (subtype == "api_error") {
    add_event(events, Kind::note, "system", api_error_text(entry["error"]), true);
  } else if (subtype == "api_refusal") {
    add_event(events, Kind::note, "system", worded<"Refused. {}">(entry["apiRefusalExplanation"].string()), true);
  } else if (subtype == "local_command") {
    read_user_text(content, "user", events);
  } else if (subtype == "error" || entry["level"].string() == "error") {
    add_event(events, Kind::note, "system", content.empty() ? api_error_text(entry["error"]) : content, true);
  } else if (text::is_listed(subtype, "compact_boundary away_summary") || entry["level"].string() == "warning") {
    add_event(events, Kind::note, "system", content);
  }
}

void read_attachment(Json entry, Events& events) {
  const Json attachment = entry["attachment"];
  const std::string_view type = attachment["type"].string();
  if (type == "queued_command") {
    read_user_content(entry, attachment, attachment["prompt"], events);
  } else if (text::is_listed(type, "hook_blocking_error hook_non_blocking_error")) {
    const Json cause = attachment["stderr"] ? attachment["stderr"] : attachment["blockingError"]["blockingError"];
    add_event(events, Kind::note, "system", worded<"Hook {}: {}">(attachment["hookName"].string(), cause.string()),
              true);
  }
}

/// The queue also holds what the harness and other agents have to say.
void read_queued(Json entry, Events& events) {
  Events all;
  if (entry["operation"].string() == "enqueue" && !entry["content"].string().starts_with(R"({"task_id":)")) {
    read_user_content(entry, entry, entry["content"], all);
  }
  std::ranges::copy_if(all, std::back_inserter(events), is_typed);
}

} // namespace

void read_events(Json entry, Events& events) {
  if (const std::string_view type = entry["type"].string(); type == "user") {
    read_user_content(entry, entry, entry["message"]["content"], events);
  } else if (type == "assistant") {
    read_assistant(entry, events);
  } else if (type == "system") {
    read_system(entry, events);
  } else if (type == "attachment") {
    read_attachment(entry, events);
  } else if (type == "queue-operation") {
    read_queued(entry, events);
  }
}

} // namespace annals::harness::claude_code
