#pragma once

#include "cli/console.hpp"
#include "migrate/migrate.hpp"

namespace annals::cli {

void write_report(const migration::Report& report, io::JsonWriter& json);
std::string summary_of(const migration::Report& report, const Console& console);

} // namespace annals::cli
