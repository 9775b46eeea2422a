#pragma once

#include "cli/console.hpp"
#include "stats/report.hpp"

#include <array>

namespace annals::cli {

/// In the order of stats::Grouping.
inline constexpr std::array<std::string_view, 5> grouping_names{"", "day", "model", "tool", "agent"};

void write_stats(const stats::Report& report, const stats::Query& query, io::JsonWriter& json);
std::string stats_text(const stats::Report& report, const stats::Query& query, const Console& console);

} // namespace annals::cli
