// The several values of one name: in brackets, as the items of a YAML block, or with commas between them.
#include "redact/finders/context.hpp"

#include "redact/finders/printed_lines.hpp"
#include "redact/finders/value_verdict.hpp"
#include "redact/predicates.hpp"

namespace annals::redact {
namespace {

/// After so many items in a row that are no secrets, the list is given up. That bounds the time for a list of none.
constexpr int max_plain_items = 4;

enum class ListStyle : std::uint8_t { brackets, block, commas };

/// Where the next item begins, after one that ends at `at`; `npos` at the end of the list.
std::size_t next_item(const Site& site, std::size_t at, ListStyle style) {
  if (style != ListStyle::block) {
    if (site.at(at) != ',') {
      return npos;
    }
    ++at;
  }
  at = skip_blanks(site, at);
  if (style == ListStyle::commas) {
    return at;
  }
  if (site.at(at) == '#' || stands_at(site, at, "//")) {
    at += std::min(site.text.substr(at, max_object_bytes).find('\n'), max_object_bytes);
  }
  if (style == ListStyle::brackets) {
    return skip_gap(site, at);
  }
  if (site.at(at) != '\n') {
    return npos;
  }
  // Without indentation, the item's dash is taken for a diff's sign, and is skipped already.
  at = skip_line_prefix(site, at + 1);
  return stands_at(site, at, "- ") ? at + 2 : site.before(at, 2) == "- " ? at : npos;
}

bool is_listed_secret(const Site& site, Span name, const Value& item, Promise promise) {
  const std::string_view text = item.span.in(site.text);
  const bool is_next_setting = !item.quoted && text::contains(text, "=") && !text.ends_with('=');
  return !text.empty() && !is_next_setting &&
         (item.quoted ? is_secret(site.text, item, promise) : stands_out_as_secret(text, promise)) &&
         !is_look_alike(text, name.in(site.text), item.form, promise);
}

} // namespace

bool may_assign_list(std::string_view rest) {
  constexpr std::size_t min_item_bytes = 7;
  rest = rest.substr(0, 32);
  const std::size_t sign = end_of_run(rest, 0, [](char c) { return text::is_one_of(c, "\"' "); });
  if (sign == rest.size() || !text::is_one_of(rest[sign], ":=")) {
    return false;
  }
  const std::size_t value = end_of_run(rest, sign + 1, [](char c) { return text::is_one_of(c, "\"' >"); });
  const auto is_item_part = [](char c) { return c > ' ' && !text::is_one_of(c, "\"',;()}\\"); };
  return value < rest.size() &&
         (text::is_one_of(rest[value], "[\n") || end_of_run(rest, value, is_item_part) >= value + min_item_bytes);
}

Found listed_values(const Site& site, Span name, Promise promise, bool is_plural) {
  const std::size_t sign = skip_blanks(site, name.end + (is_quote_mark(site.at(name.end)) ? 1 : 0));
  if (!text::is_one_of(site.at(sign), ":=")) {
    return {};
  }
  std::size_t at = skip_blanks(site, sign + (stands_at(site, sign, "=>") ? 2 : 1));
  const ListStyle style = site.at(at) == '['    ? ListStyle::brackets
                          : site.at(at) == '\n' ? ListStyle::block
                                                : ListStyle::commas;
  if (stands_at(site, at, "[-")) {
    return {}; // a word diff
  }
  if (style == ListStyle::commas) {
    at = is_plural ? at + (is_quote_mark(site.at(at)) ? 1U : 0U) : npos;
  } else {
    at = style == ListStyle::brackets ? skip_gap(site, at + 1) : next_item(site, at, style);
  }
  Found found;
  for (int plain_items = 0; at < site.text.size() && plain_items < max_plain_items;) {
    if (style == ListStyle::commas && is_quote_mark(site.at(at))) {
      break;
    }
    Value item = value_at(site, at, Form::nearby, style == ListStyle::block ? "" : code_stops);
    item.form = found.span.empty() ? Form::nearby : Form::literal; // One secret shows what the list is for.
    const bool is_secret_item = is_listed_secret(site, name, item, promise);
    if (is_secret_item) {
      found.add(item.span);
    }
    plain_items = is_secret_item ? 0 : plain_items + 1;
    at = item.span.begin == 0 ? npos : next_item(site, item.span.end + (item.quoted ? 1 : 0), style);
  }
  return found;
}

} // namespace annals::redact
