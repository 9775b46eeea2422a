#include "redact/redactor.hpp"

#include "harness/opaque.hpp"
#include "redact/cuts.hpp"
#include "redact/mask.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace annals::redact {
namespace {

constexpr std::size_t max_rounds = 4;
constexpr std::size_t usual_mask_bytes = 64;

/// Each step on a line needs buffers of about its size. For such a line, one step's are freed before the next begins.
bool is_long(std::string_view unit) {
  return unit.size() > json::Parser::max_kept_bytes;
}

} // namespace

std::size_t Redactor::stream(os::LineBlocks& blocks, Input input, const Listener& listener, std::string_view earlier) {
  questions_.clear();
  lines(earlier); // Only to collect the open questions.
  // A part may begin or end inside a name or a value, so what it seems to hold is not learned.
  const TextRedactor as_text = [this](std::string_view part) {
    std::string masked;
    listener_ = &no_listener_;
    redact_unit(part, {}, masked, Scanner::Learning::apply);
    return masked;
  };
  line_ = 1;
  std::size_t held = 0;
  for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
    if (blocks.at_end()) {
      held = input == Input::transcript ? unfinished_bytes(block, entries_) : 0;
    } else {
      held = input == Input::document ? continued_bytes(block, as_text) : damaged_tail_bytes(block, entries_, as_text);
    }
    block.remove_suffix(held);
    blocks.put_back(blocks.at_end() ? 0 : held);
    block_.text_.clear();
    listener_ = &listener;
    redact_block(block, input, true, block_.text_);
    listener.on_block(block, block_);
  }
  return held;
}

Redacted Redactor::lines(std::string_view block) {
  Redacted result;
  listener_ = &no_listener_;
  redact_block(block, Input::transcript, false, result.text_);
  return result;
}

Redacted Redactor::text(std::string_view text, std::size_t characters) {
  Redacted result;
  listener_ = &no_listener_;
  redact_unit(text, {}, result.text_);
  std::size_t size = text::utf8_prefix(result.text_, characters).size();
  if (const std::size_t mask = result.text_.rfind(mask_opening, size);
      mask != npos && mask + mask_length(std::string_view(result.text_).substr(mask)) > size) {
    size = mask;
  }
  // The shortened text may hold a new finding, as when four parts of a longer version number read as an address.
  return size < result.text_.size() ? this->text(std::string_view(result.text_).substr(0, size)) : result;
}

bool Redactor::finds(std::string_view text, Tier last, Scanner::Learning learning) {
  view_.read_text(text);
  return std::ranges::any_of(scanner_.scan(view_, learning),
                             [last](const Finding& finding) { return finding.tier <= last; });
}

void Redactor::redact_block(std::string_view block, Input input, bool padded, std::string& out) {
  // Lines that do not parse are scanned together, since a key may span them.
  std::size_t unparsed = 0;
  const auto redact_unparsed = [&] {
    if (unparsed == 0) {
      return;
    }
    const std::string_view unit(block.data() - unparsed, unparsed); // NOLINT(bugprone-suspicious-stringview-data-usage)
    const std::size_t begin = out.size();
    redact_unit(unit, {}, out);
    listener_->on_redacted_text(std::string_view(out).substr(begin));
    line_ += text::count_newlines(unit);
    unparsed = 0;
  };
  while (!block.empty()) {
    std::string_view rest = block;
    const std::string_view line = text::take_line(rest);
    const bool indented = input == Input::document && opens_document(line);
    std::string_view unit = indented ? indented_document(block) : line;
    if (const json::Json entry = entries_.read(unit, padded)) {
      redact_unparsed();
      listener_->on_entry(entry);
      const std::size_t begin = out.size();
      redact_unit(unit, entry, out);
      questions_.advance(out.size() - begin);
      listener_->on_redacted_entry(is_long(unit) ? json::Json() : entry, std::string_view(out).substr(begin));
      line_ += indented ? text::count_newlines(unit) : 1;
    } else {
      unit = line;
      unparsed += line.size();
      if (!text::is_blank_line(line)) {
        listener_->on_damaged_line(line);
      }
    }
    block.remove_prefix(unit.size());
  }
  redact_unparsed();
}

const std::vector<Finding>& Redactor::scan_entry(std::string_view unit, json::Json entry) {
  const auto scan = [&]() -> const std::vector<Finding>& {
    const std::vector<std::size_t> opaque = harness::opaque_strings(entry);
    const std::vector<std::string> answers = questions_.answers_in(entry, unit);
    if (is_long(unit)) {
      entries_.trim();
    }
    scanned_ = opaque.empty() && entries_.view() != nullptr ? entries_.view() : &view_;
    if (scanned_ == &view_) {
      view_.read_json(unit, std::array{Span{0, unit.size()}}, opaque);
    }
    return scanner_.scan(*scanned_, Scanner::Learning::add, answers);
  };
  if (const std::vector<Finding>& findings = scan(); !scanner_.met_question()) {
    return findings;
  }
  if (is_long(unit)) {
    free_views();
    entry = entries_.read(unit);
  }
  questions_.note_calls(entry, [this](std::string_view command) {
    finds(command, Tier::context, Scanner::Learning::ignore);
    return scanner_.met_question();
  });
  return scan(); // The entry may hold the call's result too.
}

void Redactor::redact_unit(std::string_view unit, json::Json entry, std::string& out, Scanner::Learning learning) {
  const std::size_t begin = out.size();
  const bool frees_views = is_long(unit);
  scanned_ = &view_;
  if (!entry) {
    view_.read_text(unit);
  }
  const std::vector<Finding>* findings = entry ? &scan_entry(unit, entry) : &scanner_.scan(view_, learning);
  if (findings->empty()) {
    if (frees_views) {
      free_views();
    }
    out += unit;
  }
  for (std::size_t round = 0; !findings->empty(); ++round) {
    if (round == max_rounds) {
      throw Error("residual-secret", fmt::format("a finding of kind {} remains after {} rounds of masking; a pattern "
                                                 "seems to match what masking leaves behind",
                                                 findings->front().kind, max_rounds));
    }
    if (round > 0) {
      unit = last_round_ = unit;
      out.resize(begin);
    }
    if (frees_views) {
      scanner_.free_layers();
      out.reserve(begin + unit.size() + (findings->size() * usual_mask_bytes));
    }
    splice(unit, *findings, out);
    unit = std::string_view(out).substr(begin);
    if (frees_views) {
      free_views();
    }
    findings = &scan_again(unit, static_cast<bool>(entry), learning);
  }
  if (frees_views) {
    free_views();
  }
}

void Redactor::free_views() {
  std::ignore = std::exchange(view_, {});
  scanner_.free_layers();
}

const std::vector<Finding>& Redactor::scan_again(std::string_view unit, bool is_json, Scanner::Learning learning) {
  static const std::vector<Finding> none;
  scanned_ = &view_;
  if (!is_json) {
    view_.read_text(unit);
    return scanner_.scan(view_, learning);
  }
  std::erase_if(to_scan_, [&](Span member) { return clean_members_.contains(member.in(unit)); });
  if (to_scan_.empty()) {
    return none;
  }
  view_.read_json(unit, to_scan_);
  const std::vector<Finding>& findings = scanner_.scan(view_, learning);
  for (std::size_t index = 0; findings.empty() && index < to_scan_.size(); ++index) {
    clean_members_.add(to_scan_[index].in(unit));
  }
  return findings;
}

/// Appends `unit` to `out` with `findings` masked. Leaves in `to_scan_` the members that changed, as offsets from the
/// unit's start in `out`. No match leaves its member, so rescanning those members is as good as rescanning all.
[[gnu::flatten]] void Redactor::splice(std::string_view unit, const std::vector<Finding>& findings, std::string& out) {
  const View& view = *scanned_;
  const std::size_t start = out.size();
  std::size_t copied = 0;
  std::size_t line = line_;
  std::size_t line_begin = 0;
  const auto pass_to = [&](std::size_t end, bool keep) {
    for (std::string_view rest = Span{copied, end}.in(unit); !rest.empty();) {
      const std::string_view part = text::take_line(rest);
      copied += part.size();
      if (part.ends_with('\n')) {
        ++line;
        line_begin = copied;
      }
      // A masked line break stays, so that line numbers hold.
      out += keep ? part
                  : part.substr(part.size() - (part.ends_with('\n') ? 1U : 0U) - (part.ends_with("\r\n") ? 1U : 0U));
    }
  };

  to_scan_.clear();
  for (const Finding& finding : findings) {
    for (Span scope = view.scope_from(finding.span.begin); scope.begin < finding.span.end;
         scope = view.scope_from(scope.end)) {
      const bool number = view.is_number(scope);
      const Span part =
          number ? scope : Span{std::max(scope.begin, finding.span.begin), std::min(scope.end, finding.span.end)};
      const Span bytes = part.empty() ? part : view.origin(part);
      if (part.empty() || bytes.begin < copied) {
        continue;
      }
      const Span member = view.is_json() ? view.origin(view.member_of(scope)) : Span{0, unit.size()};
      if (const std::size_t begin = out.size() - start + member.begin - copied; member.begin >= copied) {
        to_scan_.push_back({begin, begin});
      }
      pass_to(bytes.begin, true);
      listener_->on_mask({finding.kind, finding.tag, line, bytes.begin - line_begin + 1, bytes.size()});
      const std::string_view quote = number ? "\"" : "";
      if (finding.tag.empty()) {
        out += '~';
      } else {
        out += fmt::format("{}{}{}:{}]{}", quote, mask_opening, finding.kind, finding.tag, quote);
      }
      pass_to(bytes.end, false);
      to_scan_.back().end = out.size() - start + member.end - copied;
      if (scope.end >= finding.span.end) {
        break;
      }
    }
  }
  out += unit.substr(copied);
}

} // namespace annals::redact
