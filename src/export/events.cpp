#include "export/events.hpp"

#include "corpus/notes.hpp"
#include "io/id_table.hpp"
#include "io/json_writer.hpp"
#include "io/text.hpp"
#include "io/time.hpp"
#include "stats/accounts.hpp"

#include <algorithm>

namespace annals::exporting {
namespace {

using transcript::Event;
using transcript::Ledger;

struct Row {
  std::string_view agent_id;
  std::optional<std::uint64_t> offset;
  transcript::Time time;
  std::string_view role;
  std::string_view kind;
  std::string_view tool;
  std::string_view call_id;
  std::string_view model;
  bool failed = false;
  transcript::Tokens tokens;
  std::string_view text;
  std::string_view input;
};

std::string_view name_of(Event::Kind kind) {
  constexpr std::array names{"message", "thinking", "call", "result", "note", "unknown"};
  return names.at(static_cast<std::size_t>(kind));
}

/// Whether it opens with what another session made.
bool has_copies(const stats::Account& account) {
  const std::vector<Ledger::Response>& responses = account.ledger.responses;
  return !responses.empty() && responses.front().session != 0 &&
         account.ledger.names.at(responses.front().session) != account.session_id;
}

class ThreadRows {
public:
  ThreadRows(const corpus::Thread& thread, const std::string& session_id, const RowVisitor& visit)
      : thread_(thread), session_id_(session_id), visit_(visit), record_id_(thread.record_id()) {}

  /// Returns a notice of damaged lines, if there are any.
  std::string add_events(const transcript::Opening& opening, io::IdTable& seen) {
    const corpus::Transcript transcript(thread_.target);
    corpus::Entries entries(transcript.text());
    while (const auto entry = entries.next()) {
      const std::string_view model = transcript::model_of(entry->json);
      model_ = model.empty() ? model_ : std::string(model);
      if (!opening.replays(entries.lines_read() - 1)) {
        add_entry(*entry, entries.lines_read(), seen);
      }
    }
    transcript.throw_if_damaged();
    return entries.errors().notice();
  }

  void add_usage(const stats::Original<Ledger::Response>& response) const {
    add({.agent_id = thread_.agent_id,
         .time = response.item->time,
         .role = "assistant",
         .kind = "usage",
         .model = response.account->ledger.names.at(response.item->name),
         .tokens = response.item->tokens});
  }

private:
  void add_entry(const corpus::Entry& entry, std::uint64_t number, io::IdTable& seen) {
    const std::vector<Event> events = transcript::events_of(entry.json);
    if (events.empty()) {
      return;
    }
    const std::string marker =
        thread_.author().copies_keep_ids() && events.front().time ? transcript::marker_of(entry.json) : "";
    // An entry that nothing else tells apart is the same only at the same place in a record of the same thread.
    const std::uint64_t id =
        marker.empty() ? io::id_hash(io::id_hash(session_id_ + thread_.agent_id), number) : io::id_hash(marker);
    const auto side = thread_.agent_id.empty() ? transcript::sidechain_of(entry.json) : std::nullopt;
    std::uint64_t key = io::id_hash(id, static_cast<std::uint64_t>(events.front().time.value_or(0)));
    for (const Event& event : events) {
      key = io::id_hash(key + io::id_hash(event.call_id), io::id_hash(event.text));
      if (event.kind == Event::Kind::call) {
        tools_[event.call_id] = event.tool;
      }
      if (!repeats_.is_repeat(event) && seen.add(key).second) {
        const std::string_view role = transcript::role_of(event, entry.json);
        const auto call = event.call_id.empty() ? tools_.end() : tools_.find(event.call_id);
        add({.agent_id = side ? side->id() : std::string_view(thread_.agent_id),
             .offset = entry.offset,
             .time = event.time,
             .role = role,
             .kind = name_of(event.kind),
             .tool = call == tools_.end() ? event.tool : call->second,
             .call_id = event.call_id,
             .model = role == "assistant" ? std::string_view(model_) : "",
             .failed = event.failed,
             .text = event.text,
             .input = input_of(event)});
      }
    }
  }

  static std::string input_of(const Event& event) {
    if (event.kind != Event::Kind::call) {
      return "";
    }
    io::JsonWriter json;
    json.object([&] {
      for (const auto& [name, value] : event.arguments) {
        json.field(name, value);
      }
    });
    return json.text();
  }

  void add(const Row& row) const {
    io::JsonWriter json;
    json.object([&] {
      json.nullable("record_id", record_id_).field("session_id", session_id_).nullable("agent_id", row.agent_id);
      json.nullable("harness", thread_.harness).field("offset", row.offset);
      json.nullable("timestamp", row.time ? io::format_time(*row.time) : "")
          .field("role", row.role)
          .field("kind", row.kind);
      json.nullable("tool", row.tool)
          .nullable("call_id", row.call_id)
          .nullable("model", row.model)
          .field("failed", row.failed);
      json.field("input_tokens", row.tokens.input).field("output_tokens", row.tokens.output);
      json.field("cache_read_tokens", row.tokens.cache_read).field("cache_write_tokens", row.tokens.cache_write);
      json.nullable("text", row.text).nullable("arguments", row.input);
    });
    visit_(row.time, json.text() + "\n");
  }

  const corpus::Thread& thread_;
  const std::string& session_id_;
  const RowVisitor& visit_;
  std::string record_id_;
  std::string model_;                        ///< The last that was named.
  std::map<std::string, std::string> tools_; ///< By call id.
  transcript::Repeats repeats_;
};

} // namespace

void visit_rows(corpus::Shelf& shelf, unsigned workers, const RowVisitor& visit) {
  stats::Report unused;
  const std::vector<stats::Account> accounts = stats::accounts_of(shelf, {}, false, workers, unused);
  std::map<std::size_t, std::vector<stats::Original<Ledger::Response>>> usage;
  for (const auto& response : stats::original_responses(accounts)) {
    if (response.item->tokens.total() > 0 && (!response.is_copy || shelf.session_id.empty())) {
      usage[response.owner->thread].push_back(response);
    }
  }
  std::vector<std::size_t> order;
  for (const bool copies : {false, true}) {
    for (const stats::Account& account : accounts) {
      if ((account.is_agent || has_copies(account)) == copies) {
        order.push_back(account.thread);
      }
    }
  }
  const std::vector<transcript::Gist> gists = corpus::gists_of(shelf, order, workers);
  io::IdTable seen;
  corpus::for_each_thread(shelf, order, 1, [&](std::size_t index, unsigned) {
    const corpus::Thread& thread = shelf.threads[index];
    ThreadRows rows(thread, shelf.session_id.empty() ? thread.session_id : shelf.session_id, visit);
    const auto add_usage = [&] {
      std::ranges::for_each(usage[index], [&](const auto& response) { rows.add_usage(response); });
    };
    try {
      if (const std::string notice = rows.add_events(gists[index].opening, seen); !notice.empty()) {
        shelf.notices.push_back(io::about(thread.target.path, notice));
      }
    } catch (const Error&) {
      add_usage();
      throw;
    }
    add_usage();
  });
}

} // namespace annals::exporting
