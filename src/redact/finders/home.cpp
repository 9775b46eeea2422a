// Home folders.
#include "redact/finders/finders.hpp"

#include "redact/finders/neighbours.hpp"
#include "redact/predicates.hpp"
#include "redact/word_list.hpp"
#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

constexpr std::size_t max_account_bytes = 64;

bool is_path_part(char c) {
  return text::is_word(c) || text::is_one_of(c, "-.~/");
}

/// The account name at `at`. In a dash-encoded path the name ends at the first dash.
Span account_at(const Site& site, std::size_t at, bool dashed) {
  std::size_t end = at;
  const auto is_part = [&](std::size_t i) {
    // U+2000 to U+303F are punctuation, arrows and box drawing.
    const bool symbol =
        site.at(i) == '\xE2' || site.at(i) == '\xC2' || (site.at(i) == '\xE3' && site.at(i + 1) == '\x80');
    return text::is_word(site.at(i)) || (!text::is_ascii(site.at(i)) && !symbol) ||
           (!dashed && i > at && text::is_one_of(site.at(i), ".-"));
  };
  while (is_part(end) && (end - at < max_account_bytes || text::continues_character(site.at(end)))) {
    ++end;
  }
  while (end > at && site.at(end - 1) == '.') {
    --end;
  }
  return {at, end};
}

/// The account name after `root`. A name may hold spaces, but only if the text after the name confirms that, since `cp
/// /home/kim backup/` looks the same.
Span spaced_account_at(const Site& site, Span root, bool on_windows) {
  const Span first = account_at(site, root.end, false);
  const char opening = site.at(root.begin - (site.at(root.begin - 1) == ':' ? 3 : 1));
  const bool quoted = text::is_one_of(opening, "\"'`");
  const auto is_capital = [&](std::size_t at) { return text::is_upper(site.at(at)) || site.at(at) == '\xC3'; };
  Span name = first;
  Span best = first;
  for (int words = 1; words < 4 && !first.empty(); ++words) {
    const bool escaped = site.at(name.end) == '\\' && site.at(name.end + 1) == ' ';
    const std::size_t initial = site.at(name.end) == '.' && site.at(name.end - 2) == ' ' ? 1 : 0;
    const std::size_t word = name.end + initial + (escaped ? 2 : 1);
    if (site.at(word - 1) != ' ' || !(text::is_alpha(site.at(word)) || is_capital(word))) {
      break;
    }
    name.end = account_at(site, word, false).end;
    const char next = site.at(name.end);
    const bool is_name =
        is_capital(first.begin) && is_capital(word) && !text::contains(Span{word, name.end}.in(site.text), ".");
    const bool goes_on = next == site.at(root.end - 1) && (on_windows || is_name || (quoted && words == 1));
    const bool ends = is_name && ((quoted && next == opening) || text::is_one_of(next, {"\n>\0", 3}));
    if (goes_on || ends) {
      return name;
    }
    best = escaped ? name : best;
  }
  return best;
}

/// Whether what stands in an account's place is a web page or file, as in /home/settings and /Users/GetAll.
bool is_page_name(std::string_view name) {
  static const WordList pages(
      "about account accounts activity analytics assets banner billing blog calendar cart categories chat checkout "
      "components contact create dashboard delete detail details edit error explore faq favorites feed help hero "
      "history images img inbox index list login logout menu messages news notifications orders overview page "
      "preferences pricing privacy products profile register reports search security settings signin signup static "
      "stats terms timeline update welcome");
  constexpr std::string_view file_types =
      "html htm js jsx ts tsx vue svelte css scss php aspx cshtml json png jpg jpeg gif svg webp avif ico mp4";
  const auto word_end =
      std::ranges::find_if(name.substr(1), [](char c) { return text::is_upper(c) || c == '-' || c == '_'; });
  const std::string_view first_word(name.begin(), word_end);
  return pages.has(first_word) || (name.size() <= 3 && text::whole_number(name)) ||
         (word_end != name.end() && text::is_listed(first_word, "get set add remove reset change find my")) ||
         (text::contains(name, ".") && text::is_listed(name.substr(name.rfind('.') + 1), file_types));
}

/// Whether the path at `span` is given to a router or a link. A path that continues into a hidden folder is never a
/// route.
bool is_used_as_route(const Site& site, Span span) {
  if (site.at(span.end) == '/' && site.at(span.end + 1) == '.') {
    return false;
  }
  std::string_view lead = site.before(span.begin, 20);
  lead = lead.substr(0, lead.find_last_not_of("\"'`{") + 1);
  if (lead.empty() || !text::is_one_of(lead.back(), "(= ")) {
    return false;
  }
  const bool routed =
      ends_with_any(lead, {"navigate(",     "navigateByUrl(", "redirect(",    "Redirect(",    "Route(",
                           "route(",        "Mapping(",       "pushNamed(",   "router.push(", "router.replace(",
                           "history.push(", "router.get(",    "router.post(", "app.get(",     "app.post(",
                           "Route::get(",   " to=",           "routerLink=",  "<Route path=", "redirectTo: "});
  // These also take file paths, which continue below the home folder.
  const bool requested =
      ends_with_any(lead, {"href=", "action=", "fetch(", "url(", "GET ", "POST ", "PUT ", "DELETE "});
  return routed || (requested && site.at(span.end) != '/');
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
      depth <= 3 && text::is_listed(top, "mnt media volumes system cygdrive host host_mnt backup backups nfs net");
  return above.starts_with('/') && (drive || mount || text::is_listed(above, "/var /usr /export /private /data"));
}

Found find_dashed_home(const Site& site) {
  const std::size_t begin = site.hit.begin;
  const bool drive =
      text::is_upper(site.at(begin - 2)) && site.at(begin - 1) == '-' && !text::is_alnum(site.at(begin - 3));
  const std::string_view root = site.hit.in(site.text);
  const Span name = account_at(site, site.hit.end, true);
  const bool own = text::equal_caseless(name.in(site.text), site.rule.literal);
  // pi doubles the leading dash, and so does a command-line flag such as --home-dir.
  const bool doubled = site.at(begin - 1) == '-';
  const bool may_be_flag = doubled && root == "-home-" && site.at(begin - 2) != '/';
  // What follows a masked home folder is the rest of its path.
  const bool starts = !may_be_flag && site.at(begin - 1) != '~' && !text::is_word(site.at(begin - (doubled ? 2 : 1)));
  const bool usual = (drive || starts) && (root == "-home-" || root == "-Users-");
  if (name.empty() || (!own && (!usual || is_page_name(name.in(site.text))))) {
    return {};
  }
  return {{drive ? begin - 2 : begin, name.end}};
}

} // namespace

[[gnu::flatten]] Found find_own_home(const Site& site) {
  const std::string& home = site.rule.literal;
  const Span found{site.hit.begin, site.hit.begin + home.size()};
  const char next = site.at(found.end);
  const bool dashed = home.front() == '-';
  const bool longer_name = continues_word(site, found.end) ||
                           (!dashed && text::is_one_of(next, "-.") && text::is_word(site.at(found.end + 1)));
  const bool nested = text::is_word(site.at(found.begin - 1));
  // A HOME of one part, such as /app, is the tail of too many other paths.
  const bool one_part = home.find(home.front(), 1) == npos;
  if (!text::starts_caseless(site.text.substr(found.begin), home) || longer_name || (nested && one_part)) {
    return {};
  }
  return {{found.begin + (nested ? 1 : 0), found.end}};
}

[[gnu::flatten]] Found find_any_home(const Site& site) {
  const std::size_t begin = site.hit.begin;
  if (site.at(begin) == '-') {
    return find_dashed_home(site);
  }
  const bool drive =
      site.at(begin - 1) == ':' && text::is_alpha(site.at(begin - 2)) && !text::is_alnum(site.at(begin - 3));
  const Span name = spaced_account_at(site, site.hit, drive || site.at(begin) == '\\');
  const std::string_view account = name.in(site.text);
  if (name.empty() || text::is_listed(account, "shared guest public default linuxbrew") ||
      text::equal_caseless(account, "all users")) {
    return {};
  }
  if (drive) {
    return {{begin - 2, name.end}};
  }
  const std::string_view root = site.hit.in(site.text);
  const std::string_view above = Span{site.start_of_run(begin, 128, is_path_part), begin}.in(site.text);
  const bool own = text::equal_caseless(account, site.rule.literal);
  // "/users/42" is a route far more often than a folder.
  const auto is_usual = [&] {
    return (root == "/home/" || root == "/Users/" || root == "\\Users\\") && !is_page_name(account) &&
           !is_used_as_route(site, {begin, name.end});
  };
  // A compiler's -I/home/kim, or the n/home/kim of `lsof -F`.
  const bool flag = (above.size() == 2 && above.front() == '-') || above == "n";
  if (root == "\\home\\" && text::contains(site.before(begin, 48), "\\wsl")) {
    return {{begin + 1, name.end}};
  }
  const bool starts = above.empty() ? !text::is_one_of(site.at(begin - 1), "}@")
                                    : flag || above == "//" || above == "-" || above.ends_with("..");
  if (own || ((starts || (!above.empty() && holds_homes(above))) && is_usual())) {
    return {{begin + (above.empty() || flag || above == "-" ? 0 : 1), name.end}};
  }
  return {};
}

} // namespace annals::redact
