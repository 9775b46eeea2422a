// Quick tests that spare RE2 most of the hits in paths and URLs.
#include "redact/finders/finders.hpp"

#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

/// A hit passes if its test has no answer within this many bytes.
constexpr std::size_t max_url_reach = 256;

} // namespace

bool may_lie_in_url(std::string_view text, Span hit) {
  const std::string_view lead = Span{hit.begin - std::min(hit.begin, max_url_reach), hit.begin}.in(text);
  const auto gap = std::find_if(lead.rbegin(), lead.rend(), [](char c) { return text::is_one_of(c, " \n\""); });
  return gap == lead.rend() || text::contains({gap.base(), lead.end()}, "://");
}

bool may_precede_url_user(std::string_view text, Span hit) {
  const std::string_view rest = text.substr(hit.end, max_url_reach);
  const auto stop = std::ranges::find_if(rest, [](char c) { return text::is_one_of(c, "@/ \n\""); });
  return stop == rest.end() || *stop == '@';
}

} // namespace annals::redact
