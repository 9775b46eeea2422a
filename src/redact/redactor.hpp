// Splices masks into the original bytes, and rescans what changed until nothing more is found.
#pragma once

#include "os/lines.hpp"
#include "redact/entry_reader.hpp"
#include "redact/questions.hpp"
#include "redact/scanner.hpp"
#include "json/json.hpp"

#include <array>

namespace annals::redact {

/// Text that has passed a Redactor. Nothing else can put bytes in one, and the store takes no other kind.
class Redacted {
public:
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  friend class Redactor;
  std::string text_;
};

struct Mask {
  std::string_view kind;
  std::string_view tag; ///< Empty for a home folder.
  std::size_t line;     ///< From 1.
  std::size_t column;   ///< In bytes, from 1.
  std::size_t bytes;    ///< The length of the replaced text.
};

/// What a Redactor reports on its way through a stream.
struct Listener {
  std::function<void(json::Json)> on_entry = [](json::Json) {};
  /// After an entry's masks: the entry as it was, which is absent for a very long line, and its text as it is now.
  std::function<void(json::Json, std::string_view)> on_redacted_entry = [](json::Json, std::string_view) {};
  std::function<void(std::string_view)> on_damaged_line = [](std::string_view) {};
  /// After the masks of a run of lines that are no entries: their text as it is now.
  std::function<void(std::string_view)> on_redacted_text = [](std::string_view) {};
  std::function<void(const Mask&)> on_mask = [](const Mask&) {};
  /// Whole lines, as they were and as they are now. Masks never add or remove a line.
  std::function<void(std::string_view source, const Redacted&)> on_block;
};

enum class Input : std::uint8_t {
  document,   ///< Complete as it is: JSONL, JSON or plain text.
  transcript, ///< JSONL that may still be growing.
  finished,   ///< JSONL that has stopped growing, so nothing is held back.
};

/// Masked JSON members in which a second scan found nothing. Nearly every line has the same masked `cwd`, and the
/// scan of a member depends on its bytes alone.
class CleanMemberCache {
public:
  [[nodiscard]] bool contains(std::string_view member) const {
    return member.size() <= max_bytes && members_[slot_of(member)] == member;
  }

  void add(std::string_view member) {
    if (member.size() <= max_bytes) {
      members_[slot_of(member)] = member;
    }
  }

private:
  static constexpr std::size_t max_bytes = 256;
  static constexpr std::size_t slots = 256;

  static std::size_t slot_of(std::string_view member) { return std::hash<std::string_view>()(member) % slots; }

  std::array<std::string, slots> members_;
};

/// For one thread. Its functions throw Error("residual-secret") when masking keeps bringing new findings.
class Redactor {
public:
  /// With `learned`, each masked credential is added to the learned values, which are then masked wherever they occur.
  Redactor(const RuleSet& rules, const hash::Hmac& tag_key, LearnedValues* learned = nullptr)
      : scanner_(rules, tag_key, learned), learned_(learned) {}

  /// Names the thread whose text follows. A record shows its ids and is looked up by them, so the ids are never masked
  /// as learned values.
  void begin_thread(const std::string& session_id, const std::string& agent_id) {
    scanner_.spare_ids({session_id, agent_id});
  }

  /// Returns how many bytes at the end were held back, which is 0 unless the input may grow. `earlier` holds the
  /// redacted lines that precede `blocks`, as far back as `answer_reach`.
  std::size_t stream(os::LineBlocks& blocks, Input input, const Listener& listener, std::string_view earlier = {});

  /// For a Redactor without rules: returns `block`, which has View::padding, with its learned values masked; nothing if
  /// there are none. Most lines are not parsed. A new mask may expose a finding beside it, so each changed line also
  /// goes through the Redactor that `with_rules` returns, if any.
  std::optional<Redacted> sweep(std::string_view block, Input input, const Listener& listener,
                                const std::function<Redactor*()>& with_rules = {});

  /// The count changes whenever the same text may get different masks.
  [[nodiscard]] std::size_t learned_count() const { return learned_ != nullptr ? learned_->size() : 0; }

  /// Whole lines, each as JSON if it parses and as text if not.
  Redacted lines(std::string_view block);

  /// Plain text, cut to `characters` characters, but never inside a mask.
  Redacted text(std::string_view text, std::size_t characters = std::string_view::npos);

  /// Whether plain `text` holds a credential or a match of the repository's rules.
  bool finds_secret(std::string_view text) { return finds(text, Tier::learned, Scanner::Learning::apply); }
  /// Whether a rule finds anything but a home folder in `text`.
  bool matches_rule(std::string_view text) { return finds(text, Tier::personal, Scanner::Learning::ignore); }

private:
  bool finds(std::string_view text, Tier last, Scanner::Learning learning);
  const std::vector<Finding>& scan_entry(std::string_view unit, json::Json entry);
  void redact_block(std::string_view block, Input input, bool padded, std::string& out);
  void redact_unit(std::string_view unit, json::Json entry, std::string& out,
                   Scanner::Learning learning = Scanner::Learning::add);
  const std::vector<Finding>& scan_again(std::string_view unit, bool is_json, Scanner::Learning learning);
  void splice(std::string_view unit, const std::vector<Finding>& findings, std::string& out);
  void free_views();

  Scanner scanner_;
  LearnedValues* learned_;
  Questions questions_;
  std::vector<std::uint32_t> places_;
  EntryReader entries_;
  View view_;                     ///< For every scan but the first of a usual entry.
  const View* scanned_ = nullptr; ///< What the findings to be masked lie in.
  std::vector<Span> to_scan_;
  CleanMemberCache clean_members_;
  std::string last_round_;
  Redacted block_;
  Listener no_listener_;
  const Listener* listener_ = &no_listener_;
  std::size_t line_ = 1;
};

} // namespace annals::redact
