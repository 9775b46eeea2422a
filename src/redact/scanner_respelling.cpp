// How a Scanner applies its rules to lists and objects, whose meaning is spread over several strings.
#include "redact/scanner.hpp"

#include <map>
#include <utility>

namespace annals::redact {

void Scanner::scan_respelled(const View& view) {
  // A list inside a string must not keep the list round that string from being read, so each has its own progress.
  std::map<std::pair<Respeller, bool>, std::size_t> done;
  for (const text::Hit hit : std::exchange(hits_to_respell_, {})) {
    const Respeller respell = compiled_.rules[hit.label].respell;
    const bool is_in_one_string = hit.end <= view.scope_at(hit.begin).end;
    std::size_t& from = done[{respell, is_in_one_string}];
    if (const auto respelled = hit.begin < from ? std::nullopt : respell(view, {hit.begin, hit.end}, from)) {
      from = respelled->end;
      scan_as(*respelled);
    }
  }
  hits_to_respell_.clear(); // What is respelled once is not respelled again.
}

/// Keeps only findings by context. The other rules need no second string, and have seen each already.
void Scanner::scan_as(const Respelled& respelled) {
  const std::size_t first = findings_.size();
  respelled_.read_text(respelled.text());
  find_places(respelled_, false);
  apply_rules(respelled_);
  for (Finding& finding : std::span(findings_).subspan(first)) {
    const Span origin = respelled.origin(respelled_.origin(finding.span));
    finding.credential.resize(origin.size() == finding.span.size() ? finding.credential.size() : 0);
    finding.span = origin;
  }
  const auto is_dropped = [](const Finding& each) { return each.tier != Tier::context || each.span.empty(); };
  findings_.erase(std::remove_if(findings_.begin() + static_cast<std::ptrdiff_t>(first), findings_.end(), is_dropped),
                  findings_.end());
}

} // namespace annals::redact
