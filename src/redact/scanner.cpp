#include "redact/scanner.hpp"

#include "redact/line_breaks.hpp"
#include "redact/mask.hpp"
#include "text/chunks/planes.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

namespace annals::redact {
namespace {

/// Encoded text up to this long is masked whole if anything is found in it, since the remainder would be useless.
constexpr std::size_t max_whole_run_bytes = 4096;

/// Looks up the scopes of offsets that come in order. Finding a number's scope takes time linear in the number's
/// length, so the last scope is cached.
class ScopeWalker {
public:
  explicit ScopeWalker(const View& view) : view_(view) {}

  Span at(std::size_t offset) {
    return offset >= last_.begin && offset < last_.end ? last_ : last_ = view_.scope_at(offset);
  }

private:
  const View& view_;
  Span last_;
};

/// Of two findings that overlap, whether `a` should name the mask.
bool outranks(const Finding& a, const Finding& b) {
  // A sweep cannot see into a mask, so a learned value never names a mask that a rule would have made around the value.
  const auto lies_in = [](const Finding& inner, const Finding& outer) {
    return inner.tier == Tier::learned && outer.tier == Tier::personal && outer.span.begin <= inner.span.begin &&
           inner.span.end <= outer.span.end;
  };
  if (lies_in(a, b) || lies_in(b, a)) {
    return b.tier == Tier::learned;
  }
  const auto rank = [](const Finding& f) {
    return std::tuple(f.tier < Tier::personal, f.span.size(), -static_cast<int>(f.tier), f.keyword_size, f.layer);
  };
  return rank(a) > rank(b);
}

} // namespace

Scanner::Scanner(const RuleSet& rules, const hash::Hmac& tag_key, LearnedValues* learned)
    : rule_set_(rules), compiled_(rules.compiled()), tag_key_(tag_key), learned_(learned),
      keywords_(compiled_.keywords), progress_(compiled_.rules.size()) {}

const std::vector<Finding>& Scanner::scan(const View& view, Learning learning, std::span<const std::string> answers) {
  applies_learned_ = learned_ != nullptr && learning != Learning::ignore;
  // A value may stand bare in the very text that names it.
  for (bool again = true; again;) {
    findings_.clear();
    met_question_ = false;
    encoded_layers_ = 0;
    scan_layers(view, 0);
    find_answers(view, answers);
    again = applies_learned_ && std::exchange(learning, Learning::apply) == Learning::add && learn_from_findings();
  }
  merge_overlaps();
  return findings_;
}

void Scanner::free_layers() {
  std::ignore = std::exchange(nested_, {});
  std::ignore = std::exchange(decoded_, {});
  std::ignore = std::exchange(respelled_, {});
}

void Scanner::scan_layers(const View& view, std::size_t layer) {
  const std::size_t first_own = findings_.size();
  layer_ = layer;
  const bool decodes = layer < max_layers && encoded_layers_ < max_encoded_layers;
  find_places(view, decodes);
  if (!compiled_.rules.empty()) {
    apply_rules(view);
  }
  if (!hits_to_respell_.empty()) {
    scan_respelled(view);
  }
  if (applies_learned_) {
    find_learned(view);
  }
  if (decodes) {
    scan_encoded(view, layer);
  }
  if (layer < max_layers && nested_[layer].read_nested(view)) {
    scan_nested(nested_[layer], layer, first_own);
  }
}

/// Fills `hits_`, and if the layer `decodes`, its `encoded_places_`.
void Scanner::find_places(const View& view, bool decodes) {
  static_assert(View::padding >= text::chunk_bytes);
  const bool has_rules = !compiled_.rules.empty();
  hits_.clear();
  if (has_rules) {
    keywords_.find(view.text(), hits_);
  }
  if (decodes) {
    encoded_places_.at(encoded_layers_).clear();
  }
  for (text::PlaneBatch batch(view.text()); batch.next();) {
    if (has_rules) {
      find_shapes(batch, compiled_.shapes, hits_);
    }
    if (decodes) {
      find_encoded(batch, encoded_places_.at(encoded_layers_));
    }
  }
}

void Scanner::scan_nested(const View& nested, std::size_t layer, std::size_t first_own) {
  const auto own = static_cast<std::ptrdiff_t>(first_own);
  const auto first_nested = static_cast<std::ptrdiff_t>(findings_.size());
  scan_layers(nested, layer + 1);
  const std::span deeper(findings_.begin() + first_nested, findings_.end());
  for (Finding& finding : deeper) {
    finding.span = nested.origin(finding.span);
  }
  // In `\nkim@host.org` this layer also sees an address, which starts at the n. The decoded reading is the right one.
  const auto end_of = [](const Finding& finding) { return finding.span.end; };
  std::ranges::stable_sort(deeper, {}, end_of);
  const auto misread = [&](const Finding& finding) {
    if (finding.tier == Tier::vendor && nested.splits_escape(finding.span.begin)) {
      return true; // In `\nfc_1` no prefix begins at the n.
    }
    const auto other = std::ranges::lower_bound(deeper, finding.span.end, {}, end_of);
    if (other == deeper.end() || other->span.begin >= finding.span.begin + 8) {
      return false;
    }
    // A colour code whose ESC is itself escaped shows only two layers down.
    return nested.splits_escape(finding.span.begin) ||
           (finding.tier == Tier::personal && other->kind == finding.kind && other->layer > layer + 1);
  };
  findings_.erase(std::remove_if(findings_.begin() + own, findings_.begin() + first_nested, misread),
                  findings_.begin() + first_nested);
}

void Scanner::scan_encoded(const View& view, std::size_t layer) {
  const std::vector<std::uint32_t>& places = encoded_places_.at(encoded_layers_);
  View& decoded = decoded_.at(encoded_layers_);
  ScopeWalker scopes(view);
  std::size_t done = 0;
  for (const std::size_t place : places) {
    const Span scope = place < done ? Span{} : scopes.at(place);
    const auto encoded = scope.empty() ? std::nullopt : EncodedText::at(scope.in(view.text()), place - scope.begin);
    if (!encoded) {
      continue;
    }
    done = scope.begin + encoded->whole().end;
    const std::size_t first = findings_.size();
    decoded.read_text(encoded->text());
    ++encoded_layers_;
    scan_layers(decoded, layer + 1);
    --encoded_layers_;
    for (Finding& finding : std::span(findings_).subspan(first)) {
      finding.span = encoded->origin(decoded.origin(finding.span));
    }
    place_in_encoded(*encoded, scope.begin, first);
  }
}

/// The findings from `first` on lie in `encoded`, and count from `scope_begin`.
void Scanner::place_in_encoded(const EncodedText& encoded, std::size_t scope_begin, std::size_t first) {
  const auto begin = findings_.begin() + static_cast<std::ptrdiff_t>(first);
  const auto has = [&](Tier first_tier, Tier last_tier) {
    return std::any_of(begin, findings_.end(),
                       [=](const Finding& each) { return each.tier >= first_tier && each.tier <= last_tier; });
  };
  const bool takes_all = !encoded.is_dump() && encoded.whole().size() <= max_whole_run_bytes;
  // A rule's findings name the masks, so that the masks do not depend on which values have been learned so far.
  const bool has_credential = takes_all && has(Tier::repository, Tier::context);
  const bool has_rule = has_credential || (takes_all && has(Tier::personal, Tier::personal));
  const auto is_dropped = [=](const Finding& each) {
    return each.tier == Tier::home || (each.tier == Tier::learned && has_rule) ||
           (each.tier == Tier::personal && has_credential);
  };
  findings_.erase(std::remove_if(begin, findings_.end(), is_dropped), findings_.end());
  const std::span inside = std::span(findings_).subspan(first);
  std::ranges::stable_sort(inside, {}, [](const Finding& finding) { return finding.span.begin; });
  std::size_t covered = encoded.whole().begin;
  for (Finding& finding : inside) {
    if (takes_all) {
      // One character may hold bits of two neighbours.
      finding.span.begin = finding.span.begin + 1 >= covered ? covered : finding.span.begin;
      finding.span.end = &finding == &inside.back() ? encoded.whole().end : finding.span.end;
      covered = std::max(covered, finding.span.end);
    }
    finding.span = finding.span.shifted(scope_begin);
  }
}

void Scanner::find_learned(const View& view) {
  windows_.clear();
  learned_->find_windows(view.text(), windows_);
  ScopeWalker scopes(view);
  // Backwards, since the head of a cut value also ends where the next value begins.
  std::size_t next_begin = view.text().size();
  for (const std::size_t window : std::views::reverse(windows_)) {
    const Span scope = scopes.at(window);
    const std::string_view text = scope.in(view.text());
    std::optional<Occurrence> found = scope.empty() ? std::nullopt : learned_->at(text, window - scope.begin);
    if (!found && window < next_begin && next_begin < scope.end) {
      found = learned_->at(text.substr(0, next_begin - scope.begin), window - scope.begin);
    }
    if (!found) {
      continue;
    }
    if (const std::string value = joined(found->pieces, text);
        rule_set_.allows(value) || std::ranges::count(spared_ids_, value) > 0) {
      continue;
    }
    next_begin = scope.begin + found->pieces.front().begin;
    for (const Span piece : found->pieces) {
      findings_.push_back({piece.shifted(scope.begin), learned_kind, found->tag, Tier::learned, 0, layer_});
    }
  }
}

void Scanner::find_answers(const View& view, std::span<const std::string> answers) {
  const std::string_view text = view.text();
  for (const std::string& answer : answers) {
    for (std::size_t at = rule_set_.allows(answer) ? npos : text.find(answer); at != npos;
         at = text.find(answer, at + answer.size())) {
      if (at + answer.size() <= view.scope_at(at).end) {
        findings_.push_back(
            {{at, at + answer.size()}, learned_kind, tag_of(tag_key_, answer), Tier::context, 0, 0, answer});
      }
    }
  }
}

void Scanner::merge_overlaps() {
  if (findings_.size() < 2) {
    return;
  }
  // Most are in order already, and a stable sort allocates.
  if (const auto begin_of = [](const Finding& finding) { return finding.span.begin; };
      !std::ranges::is_sorted(findings_, {}, begin_of)) {
    std::ranges::stable_sort(findings_, {}, begin_of);
  }
  auto kept = findings_.begin();
  for (auto next = findings_.begin(); next != findings_.end(); ++kept) {
    auto best = next;
    Span all = next->span;
    for (++next; next != findings_.end() && next->span.begin < all.end; ++next) {
      all.end = std::max(all.end, next->span.end);
      best = outranks(*next, *best) ? next : best;
    }
    std::iter_swap(kept, best);
    kept->span = all;
  }
  findings_.erase(kept, findings_.end());
}

} // namespace annals::redact
