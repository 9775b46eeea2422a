// Command lines that annals leaves for other programs to run.
#pragma once

#include <string>
#include <vector>

namespace annals::capture {

/// For any POSIX shell. No `$` stands before a name, since harnesses expand those in their settings whatever the
/// quotes.
std::string shell_line(const std::vector<std::string>& words);

/// The words of `line`, going by blanks, quotes and backslashes alone.
std::vector<std::string> shell_words(std::string_view line);

} // namespace annals::capture
