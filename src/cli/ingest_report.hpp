#pragma once

#include "cli/console.hpp"

#include <annals/ingest.hpp>

namespace annals::cli {

void write_report(const IngestReport& report, io::JsonWriter& json);
std::string summary_of(const IngestReport& report, const Console& console);

/// How many orphans each project has.
std::map<std::string, std::uint64_t> orphans_by_project(const IngestReport& report);

} // namespace annals::cli
