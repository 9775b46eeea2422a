#pragma once

#include "cli/entry_printer.hpp"
#include "stream/task/log.hpp"

namespace annals::cli {

/// With `explain`, the diagnostics in full and nothing that was said.
void print_task_json(const stream::TaskLog& log, bool explain);
void print_explanation(const stream::TaskLog& log, const Console& console);
void print_task_log(const stream::TaskLog& log, EntryFormat format, const Console& console);
void print_tasks(const std::vector<stream::Task>& tasks, const Console& console);

void write_task(const stream::Task& task, bool with_subject, io::JsonWriter& json);

} // namespace annals::cli
