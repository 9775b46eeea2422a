#pragma once

#include "io/file.hpp"

namespace annals::io {

/// The running program, by the link that it was started through if any: an upgrade keeps that, and moves the file.
fs::path own_program();

/// Runs a program from the PATH, with no shell and no input or output. Returns whether it ran and exited 0.
bool succeeds(std::vector<std::string> words);

} // namespace annals::io
