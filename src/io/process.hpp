#pragma once

#include "io/file.hpp"

namespace annals::io {

/// The real path of the running program.
fs::path own_program();

/// Runs a program from the PATH, with no shell and no input or output. Returns whether it ran and exited 0.
bool succeeds(std::vector<std::string> words);

} // namespace annals::io
