// No line of Claude Code marks a request's start or end in every version, and most "user" lines are no prompts.
#include "harness/claude_code/claude_code.hpp"

#include "harness/events.hpp"
#include "text/text.hpp"

namespace annals::harness::claude_code {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view cancel_notice = "[Request interrupted by user";
/// Lines that are written together are stamped within this.
constexpr std::int64_t same_moment_ms = 10'000;

/// The text that `content` begins with.
std::string_view first_text(Json content) {
  for (const Json block : content.each()) {
    if (const Json text = block["text"]) {
      return text::trimmed(text.string());
    }
  }
  return text::trimmed(content.string());
}

std::pair<Tokens, Usage::Billing> counts_in(Json usage, UsageDraft& draft) {
  const auto [input, output, cache_read, cache_write, cache_parts, server_tools, speed, tier, place] =
      usage.pick("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens",
                 "cache_creation", "server_tool_use", "speed", "service_tier", "inference_geo");
  const auto [for_minutes, for_an_hour] = cache_parts.pick("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens");
  std::string modes;
  for (const auto& [stated, mode] : {std::pair{speed, "fast"sv}, {tier, "batch"}, {place, "us"}}) {
    if (stated.string() == mode) {
      modes.append(modes.empty() ? "" : " ").append(mode);
    }
  }
  // The sum and its parts should agree, but either may be left at 0.
  return {{.input = input.count(),
           .output = output.count(),
           .cache_read = cache_read.count(),
           .cache_write = std::max(cache_write.count(), for_minutes.count() + for_an_hour.count())},
          {for_an_hour.count(), server_tools["web_search_requests"].count(), modes.empty() ? 0 : draft.name(modes)}};
}

struct UsageLine {
  Json entry;
  Json message;
  Json usage;
  std::string_view uuid;
  Time time;
  std::uint64_t key = 0;
};

/// Reads the requests of the main thread, or those of the sidechains.
class ThreadReader {
public:
  ThreadReader(UsageDraft& draft, bool of_agent) : builder(draft, of_agent), draft_(draft) {}

  void read_user(const UsageLine& line);
  void read_assistant(const UsageLine& line);
  void read_system(const UsageLine& line);
  void read_usage(const UsageLine& line, bool is_embedded = false);
  void read_queue(std::string_view operation);
  void lose_line() { pending_ = pending_ ? pending_ : PendingStart{PendingStart::Kind::lost}; }

  UsageBuilder builder;

private:
  /// A line that starts a request only if a reply follows.
  struct PendingStart {
    enum class Kind : std::uint8_t {
      command,  ///< Starts one even while another seems to run, which must have crashed.
      answered, ///< Starts none: the harness has answered the command itself.
      injected, ///< Starts one unless it is part of a running request.
      lost,     ///< The line cannot be read, but may have been a prompt.
    };
    Kind kind;
    std::string uuid;
    Time time;
    std::uint64_t key;
  };
  /// The state of a queued prompt. It was typed during a request if that request kept working while the prompt waited.
  enum class Queue : std::uint8_t { empty, waiting, outlived, delivered };

  void read_text(const UsageLine& line, std::string_view text);
  void read_injected(const UsageLine& line, bool is_meta);
  void resolve_pending();
  void mark_work() { queue_ = queue_ == Queue::waiting ? Queue::outlived : queue_; }

  UsageDraft& draft_;
  std::optional<PendingStart> pending_;
  Queue queue_ = Queue::empty;
  Time prompted_at_;
  std::uint64_t response_ = 0; ///< The id of the last response.
};

void ThreadReader::read_user(const UsageLine& line) {
  const Json content = line.message["content"];
  bool has_results = false;
  for (const Json block : content.each()) {
    if (block["type"].string() == "tool_result") {
      has_results = true;
      builder.result(block["tool_use_id"].string(), line.time);
      // The end is provisional: the model may be asked to go on.
      if (builder.is_running() && first_text(block["content"]).starts_with(cancel_notice)) {
        builder.end(line.time);
      }
    }
  }
  if (const std::string_view text = first_text(content); text.starts_with(cancel_notice)) {
    if (!builder.has_stated_end() &&
        (!pending_ || (pending_->kind != PendingStart::Kind::command && builder.is_running()))) {
      builder.end(line.time);
    }
    builder.close();
    pending_.reset();
  } else if (has_results) {
    mark_work();
    pending_.reset();
  } else if (line.entry["isCompactSummary"].boolean() != true) {
    read_text(line, text);
  }
}

void ThreadReader::read_text(const UsageLine& line, std::string_view text) {
  const std::string_view tag = opening_tag(text);
  const bool is_meta = line.entry["isMeta"].boolean() == true;
  if (tag == "local-command-caveat" || (is_meta && text.starts_with("Caveat: "))) {
    return;
  }
  if (text::is_listed(tag, "command-name command-message")) {
    pending_ = {PendingStart::Kind::command, std::string(line.uuid), line.time, line.key};
  } else if (tag.starts_with("local-command-")) {
    pending_ = {PendingStart::Kind::answered, std::string(line.uuid), line.time, line.key};
  } else if (text.starts_with(is_meta ? "Stop hook feedback" : "Stop hook feedback:\n") && builder.is_open()) {
    builder.carry_on(line.time);
  } else if (tag.starts_with("bash-") || (is_meta && text != "Continue from where you left off.")) {
    read_injected(line, is_meta);
  } else {
    const bool queued = queue_ == Queue::delivered || line.entry["promptSource"].string() == "queued";
    if (!queued || !builder.is_running() || builder.awaits_result()) {
      builder.begin(line.uuid, line.key, line.time);
      response_ = 0;
      prompted_at_ = line.time;
    }
    queue_ = Queue::empty;
    pending_.reset();
  }
}

/// A meta line written together with a prompt or a command is only its expansion for the model.
void ThreadReader::read_injected(const UsageLine& line, bool is_meta) {
  const auto comes_with = [&](Time other) {
    return is_meta && (!line.time || !other || *line.time - *other < same_moment_ms);
  };
  if (pending_ && (pending_->kind == PendingStart::Kind::command || pending_->kind == PendingStart::Kind::answered) &&
      comes_with(pending_->time)) {
    pending_->kind = PendingStart::Kind::command;
  } else if (is_meta && !builder.has_history()) {
    pending_.reset();
  } else if (!builder.is_running() || builder.is_answered() || !comes_with(prompted_at_)) {
    pending_ = {PendingStart::Kind::injected, std::string(line.uuid), line.time, line.key};
  }
}

/// Decides, at a reply, whether the pending start begins a request. A reply continues the running request only if every
/// call has had its result.
void ThreadReader::resolve_pending() {
  if (!pending_) {
    return;
  }
  const bool goes_on = builder.is_running() && !builder.awaits_result();
  if (pending_->kind == PendingStart::Kind::command ||
      (pending_->kind == PendingStart::Kind::injected && !(goes_on && builder.is_answered()))) {
    builder.begin(pending_->uuid, pending_->key, pending_->time);
  } else if (pending_->kind == PendingStart::Kind::lost && !goes_on) {
    builder.close();
  }
}

void ThreadReader::read_assistant(const UsageLine& line) {
  const Json message = line.message;
  const Json content = message["content"];
  const std::string_view model = message["model"].string();
  const bool synthetic = model == "<synthetic>";
  if (synthetic && first_text(content) == "No response requested.") { // Written at a resume, however much later.
    return;
  }
  const std::uint64_t response = hash::id_hash(message["id"].string());
  read_usage(line);
  const bool goes_on = std::exchange(response_, response) == response && response != 0;
  if (!goes_on) {
    resolve_pending();
  } else if (!builder.is_open()) { // The rest of a response, written after its request was cancelled.
    return;
  }
  pending_.reset();
  if (synthetic && builder.has_stated_end()) {
    return;
  }
  mark_work();
  builder.reply(line.key, line.time, synthetic ? "" : model);

  bool ends_in_text = content.is_string();
  for (const Json block : content.each()) {
    const std::string_view type = block["type"].string();
    ends_in_text = type == "text";
    if (type == "tool_use") {
      builder.call(block["id"].string(), block["name"].string(), line.time);
    }
  }
  const std::string_view reason = synthetic ? "" : message["stop_reason"].string();
  if (reason == "end_turn" || reason == "stop_sequence" || reason == "refusal" ||
      line.entry["isApiErrorMessage"].boolean() == true) {
    builder.end(line.time);
  } else if (reason.empty() && ends_in_text && !builder.awaits_result()) {
    builder.end(line.time, Usage::Ending::inferred);
  }
}

void ThreadReader::read_usage(const UsageLine& line, bool is_embedded) {
  if (!line.usage.is_object()) {
    return;
  }
  const std::uint64_t response = hash::id_hash(line.message["id"].string());
  const std::uint64_t id = response != 0 ? response : line.key;
  const std::uint64_t request = hash::id_hash(line.entry["requestId"].string());
  const auto add = [&](std::uint64_t part, std::string_view by, Json counts, std::optional<double> cost) {
    // A gateway may leave out the request's id and reuse the message's. A copy keeps the time too.
    const std::uint64_t key = request != 0 ? hash::id_hash(part, request) : model::key_of(part, line.time);
    const Usage::Item item = builder.item(key, line.time, by);
    const auto [tokens, billing] = counts_in(counts, draft_);
    draft_.add_usage(hash::id_hash(part, request), {item, part, tokens, 1, is_embedded, cost, billing});
  };
  add(id, line.message["model"].string(), line.usage, line.entry["costUSD"].number());
  // What an advisor model used is not part of the response's own counts.
  std::uint64_t part = id;
  for (const Json iteration : line.usage["iterations"].each()) {
    if (iteration["type"].string() == "advisor_message") {
      add(++part, iteration["model"].string(), iteration, std::nullopt);
    }
  }
}

void ThreadReader::read_system(const UsageLine& line) {
  const std::string_view subtype = line.entry["subtype"].string();
  if (subtype == "turn_duration") {
    if (!pending_ || builder.is_running()) {
      builder.end(line.time);
    }
    builder.close();
  } else if (subtype == "local_command" && pending_ && pending_->kind == PendingStart::Kind::command) {
    pending_->kind = PendingStart::Kind::answered;
  } else if (subtype == "compact_boundary" && line.entry["compactMetadata"]["trigger"].string() == "manual") {
    builder.close();
  }
}

void ThreadReader::read_queue(std::string_view operation) {
  if (operation == "enqueue") {
    queue_ = Queue::waiting;
  } else {
    queue_ = operation == "dequeue" && queue_ == Queue::outlived ? Queue::delivered : Queue::empty;
  }
}

class ClaudeCodeUsage final : public UsageReader {
public:
  explicit ClaudeCodeUsage(UsageDraft& draft)
      : draft_(draft), main_(draft, false), side_(draft, true), embedded_(draft, true) {}

  void read(Json entry, std::uint64_t number) override {
    const std::string_view type = entry["type"].string();
    if (type == "queue-operation") {
      main_.read_queue(entry["operation"].string());
    } else if (type == "progress") {
      read_progress(entry);
    } else if (const Json attachment = entry["attachment"]; attachment["type"].string() == "model_call") {
      read_model_call(entry, attachment);
    }
    if (entry["isSidechain"].boolean() == true) {
      note_sidechain(entry);
    }
    if (type != "user" && type != "assistant" && type != "system") {
      return;
    }
    const std::string_view session = text::before(entry["sessionId"].string(), "#agent-");
    const Json message = entry["message"];
    UsageLine line{entry, message, message["usage"], entry["uuid"].string(), timestamp_of(entry)};
    line.key = model::key_of(
        line.uuid.empty() ? hash::id_hash(hash::id_hash(session), number) : hash::id_hash(line.uuid), line.time);
    const std::uint64_t output = line.usage["output_tokens"].count();
    if (!seen_.add(hash::id_hash(line.key + output, hash::id_hash(type))).second) { // A file may repeat its own lines.
      return;
    }
    ThreadReader& thread = entry["isSidechain"].boolean() == true ? side_ : main_;
    if (type == "assistant") {
      // A fork rewrites the session of the lines that it copies.
      const std::string_view origin = entry["requestSessionId"].string();
      thread.builder.set_session(origin.empty() ? session : origin);
      thread.read_assistant(line);
    } else if (type == "user") {
      thread.builder.set_session(session);
      thread.read_user(line);
    } else {
      thread.read_system(line);
    }
  }

  void lose_line() override {
    main_.lose_line();
    side_.lose_line();
  }

private:
  /// A sub-agent's responses are copied into its parent's transcript while it runs.
  void read_progress(Json entry) {
    const Json inner = entry["data"]["message"];
    if (inner["type"].string() == "progress") {
      read_progress(inner);
    } else if (const Json message = inner["message"]; message["usage"].is_object()) {
      const std::string_view uuid = inner["uuid"].string();
      const Time time = timestamp_of(inner["timestamp"] ? inner : entry);
      embedded_.builder.set_session(text::before(entry["sessionId"].string(), "#agent-"));
      embedded_.builder.set_agent(entry["data"]["agentId"].string());
      embedded_.read_usage({inner, message, message["usage"], uuid, time, model::key_of(hash::id_hash(uuid), time)},
                           true);
    }
  }

  /// The harness's own calls, as for a compaction. One entry has the request, and a later one its usage.
  void read_model_call(Json entry, Json call) {
    called_model_ = call["sent"] ? call["sent"]["model"].string() : called_model_;
    if (const Json usage = call["came"]["usage"]; usage.is_object()) {
      const Time time = timestamp_of(entry);
      const std::uint64_t key = model::key_of(hash::id_hash(entry["uuid"].string()), time);
      const Usage::Item item = main_.builder.item(key, time, called_model_);
      const auto [tokens, billing] = counts_in(usage, draft_);
      draft_.add_usage(key, {item, key, tokens, 1, false, std::nullopt, billing});
    }
  }

  /// The oldest sub-agents have no id, and go by that of their first entry.
  void note_sidechain(Json entry) {
    if (const std::string_view agent = entry["agentId"].string(); !agent.empty()) {
      side_.builder.set_agent(agent);
    } else if (const std::optional<SidechainLine> line = sub_agents().sidechain_of(entry)) {
      const auto parent = first_entries_.find(line->parent);
      first_entry_ = line->is_first ? line->uuid : (parent != first_entries_.end() ? parent->second : first_entry_);
      side_.builder.set_agent(first_entries_[line->uuid] = first_entry_);
    }
  }

  UsageDraft& draft_;
  ThreadReader main_;
  ThreadReader side_;
  ThreadReader embedded_;
  std::string called_model_;
  std::string first_entry_;                                    ///< Of the sidechain that wrote last.
  std::unordered_map<std::string, std::string> first_entries_; ///< By the id of each entry of a sidechain.
  hash::IdTable seen_;
};

} // namespace

std::unique_ptr<UsageReader> usage_reader(UsageDraft& draft) {
  draft.usage.is_metered = true;
  return std::make_unique<ClaudeCodeUsage>(draft);
}

} // namespace annals::harness::claude_code
