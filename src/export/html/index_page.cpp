#include "export/html/index_page.hpp"

#include "export/html/chart.hpp"
#include "export/html/document.hpp"
#include "export/html/figures.hpp"
#include "text/quantities.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace annals::exporting::html {
namespace {

/// page.css has this many colours, and a grey for all further models.
constexpr std::size_t model_colours = 6;
constexpr std::size_t open_tool_rows = 8;

std::string_view or_unknown(std::string_view name) {
  return name.empty() ? "(unknown)" : name;
}

Html numbers_fold(const Html& headings, const Html& rows) {
  return Html(R"(<details class="numbers"><summary>The numbers</summary><div class="wide"><table class="sums">)"
              "<thead><tr>{}</tr></thead><tbody>{}</tbody></table></div></details>",
              headings, rows);
}

Html activity_card(const StatsReport& by_day) {
  std::int64_t longest = 0;
  for (const auto& [day, totals] : by_day.groups) {
    longest = std::max(longest, totals.duration_ms);
  }
  const bool in_hours = longest > 7'200'000;
  Chart chart{.description = "Active time by day",
              .label_of = [&](double value) { return fmt::format("{:g} {}", value, in_hours ? "h" : "min"); }};
  Html rows;
  for (const auto& [day, totals] : by_day.groups) {
    if (const model::Time start = text::parse_typed_time(day, text::Edge::first, 0)) {
      chart.columns[text::period_start(*start, text::Period::day)].push_back(
          {static_cast<double>(totals.duration_ms) / (in_hours ? 3'600'000 : 60'000), 0,
           fmt::format("{}: {} in {}", day, active_text(totals), count_text(totals.count, "request"))});
    }
    rows.add(R"(<tr><th scope="row">{}</th><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>)", or_unknown(day),
             text::grouped_digits(totals.count), active_text(totals), tokens_text(totals), cost_text(totals));
  }
  return Html(R"(<section class="card"><h2>Activity by day</h2>{}{}</section>)", drawn(chart),
              numbers_fold(Html("<th>Day</th><th>Requests</th><th>Active</th><th>Tokens</th><th>Cost</th>"), rows));
}

std::string dollar_label(double usd) {
  return usd > 0 && usd < 1 ? text::dollars(usd) : "$" + rounded(usd);
}

Html weeks_card(const Overview& overview) {
  std::map<std::string, std::size_t> ranks;
  Html legend;
  for (const auto& [model, totals] : in_order(overview.by_model.groups, Grouping::model)) {
    if (const std::size_t rank = ranks.size(); totals.tokens.total() > 0 || totals.cost.usd() > 0) {
      ranks[model] = rank;
      if (rank <= model_colours) {
        legend.add(R"(<li><i class="c{}"></i>{}</li>)", rank, rank < model_colours ? or_unknown(model) : "others");
      }
    }
  }
  Chart cost{"Cost by week and model", text::Period::week, {}, dollar_label};
  Chart tokens{"Tokens by week and model", text::Period::week, {}, rounded};
  Html rows;
  for (const auto& [start, models] : overview.by_week) {
    const std::string week = start ? text::period_name(*start, text::Period::week) : "(unknown)";
    std::vector<std::pair<std::string, WorkTotals>> stack(models.begin(), models.end());
    std::ranges::sort(stack, {}, [&](const auto& each) { return ranks[each.first]; });
    for (const auto& [model, totals] : stack) {
      const std::size_t colour = std::min(ranks[model], model_colours);
      const std::string tip =
          fmt::format("{}, {}: {} for {} tokens", week, or_unknown(model), cost_text(totals), tokens_text(totals));
      if (start) {
        cost.columns[*start].push_back({totals.cost.usd(), colour, tip});
        tokens.columns[*start].push_back({static_cast<double>(totals.tokens.total()), colour, tip});
      }
      rows.add(R"(<tr><th scope="row">{}</th><td class="words">{}</td><td>{}</td><td>{}</td></tr>)", week,
               or_unknown(model), tokens_text(totals), cost_text(totals));
    }
  }
  return Html(R"(<section class="card"><div class="pair"><div><h2>Cost by week</h2>{}</div>)"
              R"(<div><h2>Tokens by week</h2>{}</div></div><ul class="legend">{}</ul>{})"
              R"(<details class="numbers"><summary>Totals by model</summary>{}</details></section>)",
              drawn(cost), drawn(tokens), legend,
              numbers_fold(Html(R"(<th>Week</th><th class="words">Model</th><th>Tokens</th><th>Cost</th>)"), rows),
              model_table(overview.by_model));
}

Html tool_row(const std::string& tool, const WorkTotals& totals, const Overview& overview, std::uint64_t most_calls) {
  const auto percent = [](std::uint64_t part, std::uint64_t whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
  };
  const auto outcomes = overview.failed_calls.find(tool);
  const bool knows_failures = outcomes != overview.failed_calls.end();
  const std::uint64_t failed = knows_failures ? outcomes->second : 0;
  const bool knows_calls = totals.count >= failed; // A harness's usage may not tell of all its calls.
  Html row(R"(<tr><th scope="row">{}</th><td class="share"><svg height="8" aria-hidden="true">)"
           R"(<rect class="c0" width="{}%" height="8"/><rect class="failures" width="{}%" height="8"/></svg></td>)",
           or_unknown(tool), percent(totals.count, most_calls), percent(std::min(failed, totals.count), most_calls));
  return row.add(R"(<td>{}</td><td>{}</td><td>{}</td><td class="minor">{}</td></tr>)",
                 knows_calls ? text::grouped_digits(totals.count) : "unknown",
                 knows_failures ? text::grouped_digits(failed) : "unknown",
                 knows_calls && knows_failures ? fmt::format("{:.1f}%", percent(failed, totals.count)) : "unknown",
                 active_text(totals));
}

Html tools_card(const Overview& overview) {
  std::map<std::string, WorkTotals> by_tool = overview.by_tool.groups;
  for (const auto& [tool, count] : overview.failed_calls) {
    if (count > 0) {
      by_tool.try_emplace(tool);
    }
  }
  std::vector<std::pair<std::string, WorkTotals>> tools(by_tool.begin(), by_tool.end());
  std::ranges::stable_sort(tools, std::greater(), [](const auto& each) { return each.second.count; });
  Html first;
  Html further;
  for (std::size_t at = 0; at < tools.size(); ++at) {
    const auto& [tool, totals] = tools[at];
    (at < open_tool_rows ? first : further).add("{}", tool_row(tool, totals, overview, tools.front().second.count));
  }
  const auto table = [](const Html& rows) {
    return Html(
        R"(<table class="sums tools"><thead><tr><th>Tool</th><td class="share"></td><th>Calls</th>)"
        R"(<th>Failed</th><th>Failure rate</th><th class="minor">Waited</th></tr></thead><tbody>{}</tbody></table>)",
        rows);
  };
  Html card(R"(<section class="card"><h2>Tools</h2>{})",
            tools.empty() ? Html(R"(<p class="hint">No call is recorded.</p>)") : table(first));
  if (!further.empty()) {
    card.add(R"(<details class="numbers"><summary>{}</summary>{}</details>)",
             count_text(tools.size() - open_tool_rows, "more tool"), table(further));
  }
  return card.add("</section>");
}

/// A cell that sorts by `value`, or last if that is unknown.
Html sortable_cell(std::string_view classes, const std::string& text, bool is_known, auto value) {
  return Html(R"(<td class="{}" data-value="{}">{}</td>)", classes, is_known ? fmt::to_string(value) : "", text);
}

Html session_row(const ListedSession& session, const StatsReport& work) {
  const SessionSummary& summary = session.summary;
  const auto card = work.cards.find(summary.session_id);
  const bool is_known = card != work.cards.end();
  const WorkTotals totals = is_known ? card->second : WorkTotals();
  const std::string title = summary.title.value_or("(sub-agents only)");
  Html row(R"(<tr><td class="words"><a href="{}">{}</a><small><span>{}</span> )", session.file,
           title.empty() ? "(no prompt)" : title_text(title), summary.harness);
  if (!session.facts.branches.empty()) {
    row.add("<span>{}</span> ", fmt::to_string(fmt::join(session.facts.branches, ", ")));
  }
  row.add(R"(<span class="id">{}</span></small></td>)", summary.session_id);
  const auto known = [&](const std::string& text) { return is_known ? text : "unknown"; };
  return row.add(
      "{}{}{}{}{}</tr>\n",
      sortable_cell("ended", summary.ended_at ? text::format_local(*summary.ended_at).substr(0, 16) : "unknown",
                    summary.ended_at.has_value(), summary.ended_at.value_or(0)),
      sortable_cell("minor", std::to_string(summary.agents), true, summary.agents),
      sortable_cell("minor", known(active_text(totals)), is_known && has_duration(totals), totals.duration_ms),
      sortable_cell("minor", known(tokens_text(totals)), is_known && totals.knows_tokens(), totals.tokens.total()),
      sortable_cell("", known(cost_text(totals)), is_known && totals.cost.is_known(), totals.cost.usd()));
}

Html index_header(const Overview& overview, std::string_view title) {
  const StatsReport& work = overview.by_day;
  std::uint64_t agents = 0;
  for (const ListedSession& session : overview.sessions) {
    agents += session.summary.agents;
  }
  std::uint64_t calls = 0;
  for (const auto& [tool, totals] : overview.by_tool.groups) {
    calls += totals.count;
  }
  return Html(R"(<a class="skip" href="#sessions">Skip to the sessions</a><header><p class="origin">)"
              R"(<span>Agent sessions</span>{}</p><h1>{}</h1>{}<dl class="tiles">{}{}{}</dl></header>)",
              work.total.first && work.total.last
                  ? Html("<span>{}</span>", period_text(*work.total.first, *work.total.last))
                  : Html(),
              title, remark_list(gaps_in(work)),
              tile("Sessions", text::grouped_digits(overview.sessions.size()),
                   agents > 0 ? "and " + count_text(agents, "sub-agent") : ""),
              work_tiles(work),
              tile("Calls", text::grouped_digits(calls), "to " + count_text(overview.by_tool.groups.size(), "tool")));
}

} // namespace

void write_index_page(const Overview& overview, std::string_view mark, const Write& write) {
  const std::string title = overview.repository.empty() ? "Sessions" : overview.repository;
  begin_document(title, mark, write);
  Html page("{}\n<main class=\"index\">{}\n{}\n{}\n", index_header(overview, title), activity_card(overview.by_day),
            weeks_card(overview), tools_card(overview));
  page.add(R"(<section class="card" id="sessions"><div class="bar-over"><h2>Sessions</h2><output id="shown"></output>)"
           R"(<input type="search" id="filter" class="scripted" aria-label="Filter the sessions" )"
           R"(placeholder="Filter by title, harness, branch or date"></div><table class="sums sessions"><thead><tr>)"
           R"(<th class="words">Session</th><th aria-sort="descending">Ended</th><th class="minor">Sub-agents</th>)"
           R"(<th class="minor">Active</th><th class="minor">Tokens</th><th>Cost</th></tr></thead><tbody>)");
  for (const ListedSession& session : overview.sessions) {
    page.add("{}", session_row(session, overview.by_day));
  }
  write(page.add("</tbody></table></section></main>\n").bytes());
  end_document(write);
}

} // namespace annals::exporting::html
