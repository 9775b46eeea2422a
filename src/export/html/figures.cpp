#include "export/html/figures.hpp"

#include "store/write/subject.hpp"
#include "text/local_time.hpp"
#include "text/quantities.hpp"
#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace annals::exporting::html {
namespace {

std::string sum_text(const std::string& sum, bool is_known, bool is_lower_bound) {
  return is_known ? (is_lower_bound ? "≥ " : "") + sum : "unknown";
}

Html model_row(std::string_view name, const WorkTotals& totals) {
  Html row(R"(<tr><th scope="row">{}</th>)", name.empty() ? "(unknown)" : name);
  const Tokens& tokens = totals.tokens;
  for (const std::uint64_t count : {tokens.input, tokens.output, tokens.cache_read, tokens.cache_write}) {
    row.add("<td>{}</td>", sum_text(text::grouped_digits(count), totals.knows_tokens(), false));
  }
  return row.add("<td>{}</td><td>{}</td></tr>", tokens_text(totals), cost_text(totals));
}

} // namespace

bool has_duration(const WorkTotals& totals) {
  return totals.knows_duration() && (totals.duration_ms > 0 || totals.incomplete == 0);
}

std::string active_text(const WorkTotals& totals, bool has_gaps) {
  if (totals.count == 0 && totals.duration_ms == 0) {
    return has_gaps ? "unknown" : "–";
  }
  return sum_text(text::human_duration(totals.duration_ms), has_duration(totals), has_gaps || totals.incomplete > 0);
}

std::string tokens_text(const WorkTotals& totals) {
  return sum_text(text::grouped_digits(totals.tokens.total()), totals.knows_tokens(), !totals.without_tokens.empty());
}

std::string cost_text(const WorkTotals& totals, bool has_gaps) {
  return sum_text(text::dollars(totals.cost.usd()), totals.cost.is_known(), has_gaps || totals.cost.is_lower_bound);
}

std::string rounded(double number) {
  constexpr std::array units{"", "k", "M", "B", "T"};
  std::size_t unit = 0;
  for (; number >= 999.5 && unit + 1 < units.size(); ++unit) {
    number /= 1000;
  }
  return fmt::format("{:.3g}{}", number, units.at(unit));
}

std::string count_text(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", text::grouped_digits(count), noun, count == 1 ? "" : "s");
}

std::string title_text(const std::string& title) {
  const std::string longer = title + "…";
  return store::cut_title(longer) == longer ? title : longer;
}

std::string clock_text(std::int64_t time) {
  return std::string(text::after(text::format_local(time), " ").substr(0, 5));
}

std::string period_text(std::int64_t begin, std::int64_t end) {
  const std::string first = text::period_name(begin, text::Period::day);
  const std::string last = text::period_name(end, text::Period::day);
  const std::string until = (first == last ? "" : last + " ") + clock_text(end);
  return fmt::format("{} {}{} {}", first, clock_text(begin), until == clock_text(begin) ? "" : " to " + until,
                     text::zone_name(end));
}

Html tile(std::string_view name, std::string_view value, std::string_view remark) {
  return Html("<div><dt>{}</dt><dd><b>{}</b> <small>{}</small></dd></div>", name, value, remark);
}

Html work_tiles(const StatsReport& report) {
  const WorkTotals& total = report.total;
  const std::string tokens = sum_text(rounded(static_cast<double>(total.tokens.total())), total.knows_tokens(),
                                      report.has_gaps() || !total.without_tokens.empty());
  return Html(
      "{}{}{}",
      tile("Active time", active_text(total, report.has_gaps()),
           total.count > 0 ? "in " + count_text(total.count, "request") : ""),
      tile("Tokens", tokens,
           total.knows_tokens() ? rounded(static_cast<double>(total.tokens.output)) + " output" : "not recorded"),
      tile("Cost", cost_text(total, report.has_gaps()), total.cost.is_known() ? "at list prices" : ""));
}

Html model_table(const StatsReport& report) {
  Html table(R"(<div class="wide"><table class="sums"><thead><tr><th>Model</th><th>Input</th><th>Output</th>)"
             "<th>Cache read</th><th>Cache write</th><th>Tokens</th><th>Cost</th></tr></thead><tbody>");
  for (const auto& [model, totals] : in_order(report.groups, Grouping::model)) {
    table.add("{}", model_row(model, totals));
  }
  table.add("</tbody><tfoot>{}</tfoot></table></div>", model_row("All", report.total));
  table.add(R"(<p class="hint">Cost is at the API's list prices of {}{}, and is not a bill.)", report.prices_date,
            report.prices_file.empty() ? "" : ", with the user's own over them");
  if (const std::set<std::string>& unpriced = report.total.cost.unpriced_models; !unpriced.empty()) {
    table.add(" No price is known for {}.", fmt::to_string(fmt::join(unpriced, ", ")));
  }
  return table.add("</p>");
}

std::vector<std::string> gaps_in(const StatsReport& report) {
  std::vector<std::string> gaps;
  const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view more) {
    if (count > 0) {
      gaps.push_back(fmt::format("The sums lack {}{}.", count_text(count, noun), more));
    }
  };
  add(report.unread_transcripts, "unreadable transcript", "");
  add(report.damaged_lines, "damaged line", "");
  if (report.session_id.empty()) { // A session's own page shows these.
    add(report.sessions_without_main, "main thread", ", of sessions that have only sub-agents stored");
    add(report.total.without_tokens.size(), "session", " with unrecorded tokens");
    add(report.total.without_times.size(), "session", " without recorded times");
  }
  return gaps;
}

Html remark_list(const std::vector<std::string>& remarks) {
  Html items;
  for (const std::string& remark : remarks) {
    items.add("<li>{}</li>", remark);
  }
  return items.empty() ? items : Html(R"(<ul class="remarks">{}</ul>)", items);
}

} // namespace annals::exporting::html
