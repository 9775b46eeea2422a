// Sums as `history stats` gives them: one that was not recorded is unknown, and one that lacks a part is a lower bound.
#pragma once

#include "export/html/markup.hpp"

#include <annals/stats.hpp>

namespace annals::exporting::html {

/// False also for a zero that says nothing: a time of at least none, or no tokens at an unknown cost.
bool has_duration(const WorkTotals& totals);

std::string active_text(const WorkTotals& totals, bool has_gaps = false);
std::string tokens_text(const WorkTotals& totals);
std::string cost_text(const WorkTotals& totals, bool has_gaps = false);
/// "950", "12.4k", "3.1M".
std::string rounded(double number);
/// "1 call", "1,200 calls".
std::string count_text(std::uint64_t count, std::string_view noun);
/// `title`, with an ellipsis if it has the length at which the store cuts one.
std::string title_text(const std::string& title);
/// "2026-03-01 10:00 to 10:40 CET", in the local zone.
std::string period_text(std::int64_t begin, std::int64_t end);
/// "10:40", in the local zone.
std::string clock_text(std::int64_t time);

/// One of the large figures in a page's header.
Html tile(std::string_view name, std::string_view value, std::string_view remark);
/// The tiles of active time, tokens and cost.
Html work_tiles(const StatsReport& report);
/// The exact tokens and cost of each group of a `report` by model.
Html model_table(const StatsReport& report);
/// A sentence for each thing that the report's sums lack.
std::vector<std::string> gaps_in(const StatsReport& report);
/// Empty if there are no `remarks`.
Html remark_list(const std::vector<std::string>& remarks);

} // namespace annals::exporting::html
