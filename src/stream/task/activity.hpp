// The evidence of tasks in a parsed transcript: its links, and its task tools' calls that succeeded.
#pragma once

#include "corpus/entries.hpp"
#include "stream/task/task.hpp"
#include "transcript/tasks/mentions.hpp"
#include "transcript/tasks/message.hpp"

namespace annals::stream {

struct ParsedThread {
  std::size_t index = 0; ///< On the shelf.
  std::string session_id;
  std::string agent_id;
  /// Decides between entries of the same time, alike for a file and for its record.
  std::string rank;
  std::vector<transcript::Message> messages;
  corpus::ParseErrors errors;

  /// Null for no place.
  [[nodiscard]] const transcript::Call* call_at(const std::optional<transcript::BlockPlace>& place) const {
    return place ? &messages[place->message].calls[place->block] : nullptr;
  }

  /// Where one of its messages stands among those of all threads.
  [[nodiscard]] auto order_of(const transcript::Message& message) const {
    return std::tie(message.time, rank, index, message.offset);
  }
};

struct Activity {
  const ParsedThread* thread = nullptr;
  const transcript::Message* message = nullptr;
  transcript::Mention origin = transcript::in_link;
  transcript::LinkKind kind = transcript::LinkKind::execution;
  transcript::Actor actor;
  std::string call_id; ///< Empty on prose.
  std::optional<transcript::BlockPlace> call_place;
  std::string tool;                               ///< Canonical. Empty for an execution link.
  const transcript::TaskCall* call = nullptr;     ///< Null unless `tool` is a task tool.
  const transcript::TaskResult* result = nullptr; ///< Likewise.
  const transcript::TaskLink* link = nullptr;
  transcript::TaskRefs refs;
  std::string team;

  /// This link on prose, as a link to its message's call `id`.
  [[nodiscard]] Activity on_call(const std::string& id) const;

  [[nodiscard]] std::string_view category() const;
  [[nodiscard]] bool is_read_only() const { return call != nullptr && call->tool->read_only; }
  /// The session that the id of a task on Claude Code's own list belongs to.
  [[nodiscard]] const std::string& scope() const;
  [[nodiscard]] bool concerns(const Task& task) const;
  /// Whether what it sets is set on `task`, which it concerns, and not on another one.
  [[nodiscard]] bool acts_on(const Task& task) const;
};

/// They point into `thread`.
std::vector<Activity> activities_in(const ParsedThread& thread);

/// Oldest first, and without the copies that forks and backups have. A fork has a task list of its own, though.
std::vector<Activity> in_order(std::vector<Activity> activities);

} // namespace annals::stream
