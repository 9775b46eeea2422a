// E-mail addresses and card numbers.
#include "redact/finders/finders.hpp"

#include "io/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

bool is_example_domain(std::string_view domain) {
  const std::size_t dot = domain.rfind('.');
  const std::string_view name = domain.substr(0, dot);
  return io::is_listed(domain.substr(dot + 1), "example test invalid localhost") ||
         io::is_listed(name.substr(name.rfind('.') + 1), "example");
}

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int digit = digits[digits.size() - 1 - i] - '0';
    sum += i % 2 == 0 ? digit : (digit * 2 / 10) + (digit * 2 % 10);
  }
  return sum % 10 == 0;
}

bool has_issuer(std::string_view digits) {
  const auto within = [digits](std::string_view low, std::string_view high) {
    return digits.substr(0, low.size()) >= low && digits.substr(0, low.size()) <= high;
  };
  switch (digits.size()) {
  case 14: // Diners Club
    return within("36", "36") || within("38", "39") || within("300", "305");
  case 15: // American Express
    return within("34", "34") || within("37", "37");
  case 16: // Visa, Mastercard, JCB, Discover, UnionPay
    return within("4", "4") || within("51", "55") || within("2221", "2720") || within("3528", "3589") ||
           within("6011", "6011") || within("644", "659") || within("62", "62");
  default:
    return false;
  }
}

/// Whether the digits at `span` go on as a word, a fraction or a longer dashed id.
bool is_part_of_more(const Site& site, Span span) {
  const auto joins = [&](std::size_t next, std::size_t beyond) {
    return io::is_word(site.at(next)) || (site.at(next) == '.' && io::is_digit(site.at(beyond))) ||
           (site.at(next) == '-' && io::is_alnum(site.at(beyond)));
  };
  return joins(span.begin - 1, span.begin - 2) || joins(span.end, span.end + 1);
}

/// Whether two more groups of four stand beside `span`, as in a row of a table or a hex dump.
bool is_in_a_row_of_groups(const Site& site, Span span) {
  const auto is_group = [&](std::size_t begin) {
    return begin < site.text.size() && io::hex_value(site.text.substr(begin), 4) >= 0;
  };
  const auto before = [&](std::size_t groups) {
    return site.at(span.begin - (5 * groups) + 4) == ' ' && is_group(span.begin - (5 * groups));
  };
  const auto after = [&](std::size_t groups) {
    return site.at(span.end + (5 * groups) - 5) == ' ' && is_group(span.end + (5 * groups) - 4);
  };
  return (before(1) && (before(2) || after(1))) || (after(1) && after(2));
}

/// The number laid out like `layout` ("#" a digit, "_" a space or dash) that begins at `begin`, or an empty span.
Span card_at(const Site& site, std::size_t begin, std::string_view layout) {
  std::string digits;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const char c = site.at(begin + i);
    if (layout[i] == '#' ? !io::is_digit(c) : !io::is_one_of(c, " -") || c != site.at(begin + 4)) {
      return {};
    }
    digits.append(layout[i] == '#' ? 1 : 0, c);
  }
  const Span span{begin, begin + layout.size()};
  const bool in_a_row = site.at(begin + 4) == ' ' && is_in_a_row_of_groups(site, span);
  return !is_part_of_more(site, span) && !in_a_row && has_issuer(digits) && passes_luhn(digits) ? span : Span{};
}

} // namespace

Found find_email(const Site& site) {
  const std::size_t sign = site.hit.begin;
  // Two-byte letters cover accented Latin, Greek and Cyrillic, and stop at a sentence in a script without spaces.
  const auto is_letter_lead = [&](std::size_t at) {
    return site.at(at) >= '\xC3' && site.at(at) <= '\xD3' && !io::is_ascii(site.at(at));
  };
  Span span{sign, sign + 1};
  while (sign - span.begin < 64) {
    const char c = site.at(span.begin - 1);
    // An apostrophe is far more often a quote than part of O'Brien or d'Angelo.
    const bool in_name =
        c == '\'' && io::is_one_of(site.at(span.begin - 2), "oOdD") && !io::is_alpha(site.at(span.begin - 3));
    if (!io::is_word(c) && !io::is_one_of(c, ".+-") && !is_letter_lead(span.begin - 2) && !in_name) {
      break;
    }
    span.begin -= is_letter_lead(span.begin - 2) ? 2U : 1U;
  }
  while (io::is_one_of(site.at(span.begin), ".+-_")) {
    ++span.begin;
  }
  while (span.end - sign < 255 &&
         (io::is_alnum(site.at(span.end)) || io::is_one_of(site.at(span.end), ".-") || is_letter_lead(span.end))) {
    span.end += is_letter_lead(span.end) ? 2U : 1U;
  }
  while (io::is_one_of(site.at(span.end - 1), ".-")) {
    --span.end;
  }
  const std::string_view local = Span{span.begin, sign}.in(site.text);
  const std::string_view domain = Span{sign + 1, span.end}.in(site.text);
  const std::size_t dot = domain.rfind('.');
  if (local.empty() || dot == std::string_view::npos || !io::is_alnum(domain.front()) || io::contains(domain, "..")) {
    return {};
  }
  constexpr std::string_view not_domains =
      "png jpg jpeg gif svg webp avif ico js mjs cjs jsx ts tsx css json yaml yml toml txt html "
      "go rb service socket timer target patch tgz gz zip lock node";
  const std::string_view top = domain.substr(dot + 1);
  const bool real_top =
      top.size() >= 2 && top.size() <= 24 && std::ranges::all_of(top, io::is_alpha) && !io::is_listed(top, not_domains);
  const bool is_code = site.at(span.end) == '(' || local.starts_with("self.") ||
                       io::is_listed(domain.substr(0, dot), "self this") ||
                       (site.at(span.begin - 1) == '\\' && io::is_listed(local, "n t r"));
  const bool is_version =
      io::is_digit(domain[domain.front() == 'v' ? 1 : 0]) && io::is_digit(domain[domain.find('.') + 1]);
  const bool is_algorithm = io::is_listed(domain, "openssh.com libssh.org");
  const std::string_view lead = site.before(span.begin, 128);
  const std::size_t word = lead.find_last_of(" \t\n\"'/");
  const bool after_url_user = word != std::string_view::npos && lead.substr(0, word + 1).ends_with("://") &&
                              io::contains(lead.substr(word), ":");
  if (!real_top || is_code || is_version || is_algorithm || after_url_user || is_example_domain(domain) ||
      io::is_listed(local, "git noreply no-reply")) {
    return {};
  }
  return {span};
}

Found find_card_number(const Site& site) {
  // The hit is the 14th digit of an unbroken number, or the 8th of a grouped one.
  for (const std::string_view layout : {"################", "###############", "##############", "####_####_####_####",
                                        "####_######_#####", "####_######_####"}) {
    const std::size_t lead = layout[4] == '#' ? 13 : 8;
    if (const Span span = site.hit.begin >= lead ? card_at(site, site.hit.begin - lead, layout) : Span{};
        !span.empty()) {
      return {span};
    }
  }
  return {};
}

} // namespace annals::redact
