// Card numbers and IBANs, which are known by their check digits.
#include "redact/finders/finders.hpp"

#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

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

/// Whether the digits at `span` are part of a word, a fraction or a longer dashed id.
bool is_part_of_more(const Site& site, Span span) {
  const auto joins = [&](std::size_t next, std::size_t beyond) {
    return text::is_word(site.at(next)) || (site.at(next) == '.' && text::is_digit(site.at(beyond))) ||
           (site.at(next) == '-' && text::is_alnum(site.at(beyond)));
  };
  return joins(span.begin - 1, span.begin - 2) || joins(span.end, span.end + 1);
}

/// Whether two more groups of four stand beside `span`, as in a row of a table or a hex dump.
bool is_in_a_row_of_groups(const Site& site, Span span) {
  const auto is_group = [&](std::size_t begin) {
    return begin < site.text.size() && text::hex_value(site.text.substr(begin), 4) >= 0;
  };
  const auto before = [&](std::size_t groups) {
    return site.at(span.begin - (5 * groups) + 4) == ' ' && is_group(span.begin - (5 * groups));
  };
  const auto after = [&](std::size_t groups) {
    return site.at(span.end + (5 * groups) - 5) == ' ' && is_group(span.end + (5 * groups) - 4);
  };
  return (before(1) && (before(2) || after(1))) || (after(1) && after(2));
}

/// Whether four groups of four count up or down in small steps, as code points and years do, or are all round sizes.
bool is_a_series(std::string_view digits) {
  const auto group = [digits](std::size_t index) {
    return static_cast<int>(text::whole_number(digits.substr(4 * index, 4)).value_or(0));
  };
  const auto steps_by = [&](int sign) {
    return std::ranges::all_of(std::array{1U, 2U, 3U}, [&](std::size_t index) {
      const int step = sign * (group(index) - group(index - 1));
      return step > 0 && step <= 100;
    });
  };
  const auto are_multiples_of = [&](int unit) {
    return std::ranges::all_of(std::array{0U, 1U, 2U, 3U}, [&](std::size_t index) { return group(index) % unit == 0; });
  };
  return steps_by(1) || steps_by(-1) || are_multiples_of(64) || are_multiples_of(50);
}

/// The number laid out like `layout` ("#" a digit, "_" a space or dash) that begins at `begin`, or an empty span.
Span card_at(const Site& site, std::size_t begin, std::string_view layout) {
  std::string digits;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const char c = site.at(begin + i);
    if (layout[i] == '#' ? !text::is_digit(c) : !text::is_one_of(c, " -") || c != site.at(begin + 4)) {
      return {};
    }
    digits.append(layout[i] == '#' ? 1 : 0, c);
  }
  const Span span{begin, begin + layout.size()};
  const bool in_a_row =
      (site.at(begin + 4) == ' ' && is_in_a_row_of_groups(site, span)) || (layout.size() == 19 && is_a_series(digits));
  return !is_part_of_more(site, span) && !in_a_row && has_issuer(digits) && passes_luhn(digits) ? span : Span{};
}

/// The length of a country's IBANs; 0 if the country has none.
std::size_t iban_length(std::string_view country) {
  constexpr std::string_view lengths =
      "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 FI18 "
      "FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 "
      "LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 "
      "RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20";
  return text::whole_number(text::after(lengths, country).substr(0, 2)).value_or(0);
}

/// ISO 7064's check: with the first four characters moved to the end, and A to Z read as 10 to 35, a valid IBAN is 1
/// modulo 97.
bool passes_mod_97(std::string_view iban) {
  int remainder = 0;
  for (std::size_t i = 0; i < iban.size(); ++i) {
    const char c = iban[(i + 4) % iban.size()];
    remainder = (text::is_digit(c) ? (remainder * 10) + (c - '0') : (remainder * 100) + (c - 'A' + 10)) % 97;
  }
  return remainder == 1;
}

} // namespace

[[gnu::flatten]] Found find_card_number(const Site& site) {
  // The hit is the 14th digit of an unbroken number, or the 8th of a grouped one.
  // Most are in times in milliseconds, which are too short for the one and unbroken unlike the other.
  if (site.hit.begin >= 13 && text::is_digit(site.at(site.hit.begin - 4)) &&
      !text::is_digit(site.at(site.hit.begin - 13))) {
    return {};
  }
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

Found find_iban(const Site& site) {
  // The hit is the IBAN's twelfth byte.
  if (site.hit.begin < 11 || text::is_alnum(site.at(site.hit.begin - 12))) {
    return {};
  }
  Span span{site.hit.begin - 11, site.hit.begin - 11};
  const std::size_t length = iban_length(site.text.substr(span.begin, 2));
  std::string iban;
  while (iban.size() < length) {
    span.end += text::is_one_of(site.at(span.end), " -") ? 1U : 0U;
    if (!text::is_upper(site.at(span.end)) && !text::is_digit(site.at(span.end))) {
      return {};
    }
    iban += site.at(span.end++);
  }
  return length > 0 && !text::is_alnum(site.at(span.end)) && passes_mod_97(iban) ? Found{span} : Found{};
}

} // namespace annals::redact
