// Home folders, and values known in advance.
#include "redact/finders/finders.hpp"

#include "io/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

constexpr std::size_t max_account_bytes = 64;

/// Letters of two bytes: accented Latin, Greek, Cyrillic. Others that touch a name are usually the sentence around it.
bool continues_word(const Site& site, std::size_t at) {
  const auto lead = [&](std::size_t i) { return static_cast<unsigned char>(site.at(i)); };
  const auto is_letter_lead = [](unsigned char c) { return c >= 0xC3 && c <= 0xD3; };
  return io::is_word(site.at(at)) || is_letter_lead(lead(at)) ||
         (!io::is_ascii(site.at(at)) && is_letter_lead(lead(at - 1)));
}

bool is_path_part(char c) {
  return io::is_word(c) || io::is_one_of(c, "-.~/");
}

/// The account name at `at`. In a dash-encoded path it ends at the first dash.
Span account_at(const Site& site, std::size_t at, bool dashed) {
  std::size_t end = at;
  const auto is_part = [&](std::size_t i) {
    // U+2000 to U+303F are punctuation, arrows and box drawing.
    const bool symbol =
        site.at(i) == '\xE2' || site.at(i) == '\xC2' || (site.at(i) == '\xE3' && site.at(i + 1) == '\x80');
    return io::is_word(site.at(i)) || (!io::is_ascii(site.at(i)) && !symbol) ||
           (!dashed && i > at && io::is_one_of(site.at(i), ".-"));
  };
  while (is_part(end) && (end - at < max_account_bytes || io::continues_character(site.at(end)))) {
    ++end;
  }
  while (end > at && site.at(end - 1) == '.') {
    --end;
  }
  return {at, end};
}

/// A Windows account may hold spaces, which only a following separator proves.
Span windows_account_at(const Site& site, std::size_t at) {
  const Span first = account_at(site, at, false);
  Span name = first;
  for (int words = 1; words < 3 && site.at(name.end) == ' ' && io::is_alpha(site.at(name.end + 1)); ++words) {
    name.end = account_at(site, name.end + 1, false).end;
    if (site.at(name.end) == site.at(at - 1)) {
      return name;
    }
  }
  return first;
}

/// Whether `above`, the path before "/home/" or "/Users/", is a usual place to mount or copy home folders.
bool holds_homes(std::string_view above) {
  if (above.starts_with("//") && above.size() > 2) {
    return false; // a URL's host
  }
  const std::string_view top = above.substr(1, above.find('/', 1) - 1);
  const auto depth = std::ranges::count(above, '/');
  const bool drive = top.size() == 1 && depth == 1;
  const bool mount =
      depth <= 3 && io::is_listed(top, "mnt media volumes system cygdrive host host_mnt backup backups nfs net");
  return above.starts_with('/') && (drive || mount || io::is_listed(above, "/var /usr /export /private /data"));
}

Found find_dashed_home(const Site& site) {
  const std::size_t begin = site.hit.begin;
  const bool drive = io::is_upper(site.at(begin - 2)) && site.at(begin - 1) == '-' && !io::is_alnum(site.at(begin - 3));
  const std::string_view root = site.hit.in(site.text);
  const Span name = account_at(site, site.hit.end, true);
  const bool own = io::equal_caseless(name.in(site.text), site.rule.literal);
  // pi doubles the leading dash, and so does a command-line flag such as --home-dir.
  const bool doubled = site.at(begin - 1) == '-';
  const bool may_be_flag = doubled && root == "-home-" && site.at(begin - 2) != '/';
  // What follows a masked home folder is the rest of its path.
  const bool starts = !may_be_flag && site.at(begin - 1) != '~' && !io::is_word(site.at(begin - (doubled ? 2 : 1)));
  if (name.empty() || !(own || ((drive || starts) && (root == "-home-" || root == "-Users-")))) {
    return {};
  }
  return {{drive ? begin - 2 : begin, name.end}};
}

} // namespace

Found find_own_home(const Site& site) {
  const std::string& home = site.rule.literal;
  const Span found{site.hit.begin, site.hit.begin + home.size()};
  const char next = site.at(found.end);
  const bool dashed = home.front() == '-';
  const bool longer_name =
      continues_word(site, found.end) || (!dashed && io::is_one_of(next, "-.") && io::is_word(site.at(found.end + 1)));
  const bool nested = io::is_word(site.at(found.begin - 1));
  // A HOME of one part, such as /app, is the tail of too many other paths.
  const bool one_part = home.find(home.front(), 1) == std::string::npos;
  if (!io::starts_caseless(site.text.substr(found.begin), home) || longer_name || (nested && one_part)) {
    return {};
  }
  return {{found.begin + (nested ? 1 : 0), found.end}};
}

Found find_any_home(const Site& site) {
  const std::size_t begin = site.hit.begin;
  if (site.at(begin) == '-') {
    return find_dashed_home(site);
  }
  const bool drive = site.at(begin - 1) == ':' && io::is_alpha(site.at(begin - 2)) && !io::is_alnum(site.at(begin - 3));
  const Span name =
      drive || site.at(begin) == '\\' ? windows_account_at(site, site.hit.end) : account_at(site, site.hit.end, false);
  const std::string_view account = name.in(site.text);
  if (name.empty() || io::is_listed(account, "shared guest public default linuxbrew") ||
      io::equal_caseless(account, "all users")) {
    return {};
  }
  if (drive) {
    return {{begin - 2, name.end}};
  }
  const std::string_view root = site.hit.in(site.text);
  const std::string_view above = Span{site.widened({begin, begin}, 128, is_path_part).begin, begin}.in(site.text);
  const bool own = io::equal_caseless(account, site.rule.literal);
  // "/users/42" is a route far more often than a folder, and "/home/index.html" a page.
  const bool usual = (root == "/home/" || root == "/Users/" || root == "\\Users\\") &&
                     !io::is_listed(account.substr(account.rfind('.') + 1), "html js jsx ts tsx vue css php");
  // A compiler's -I/home/kim, or the n/home/kim of `lsof -F`.
  const bool flag = (above.size() == 2 && above.front() == '-') || above == "n";
  const bool is_link = site.before(begin, 6) == "href=\"" && site.at(name.end) != '/';
  if (root == "\\home\\" && io::contains(site.before(begin, 48), "\\wsl")) {
    return {{begin + 1, name.end}};
  }
  const bool starts = above.empty() ? !io::is_one_of(site.at(begin - 1), "}@") && !is_link
                                    : flag || above == "//" || above == "-" || above.ends_with("..");
  if (own || (usual && (starts || (!above.empty() && holds_homes(above))))) {
    return {{begin + (above.empty() || flag || above == "-" ? 0 : 1), name.end}};
  }
  return {};
}

Found find_literal(const Site& site) {
  const std::string_view rest = site.text.substr(site.hit.begin);
  const std::string& literal = site.rule.literal;
  const bool found = site.rule.caseless ? io::starts_caseless(rest, literal) : rest.starts_with(literal);
  return found ? Found{{site.hit.begin, site.hit.begin + literal.size()}} : Found{};
}

Found find_name(const Site& site) {
  const Span span = find_literal(site).span;
  const bool whole = !span.empty() && !continues_word(site, span.begin - 1) && !continues_word(site, span.end);
  return whole && !site.view.is_key(site.scope) ? Found{span} : Found{};
}

} // namespace annals::redact
