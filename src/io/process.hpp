#pragma once

#include "io/file.hpp"

namespace annals::io {

/// For `main` to call with `argv[0]`.
void note_invocation(const char* first_argument);

/// What a hook or a timer should run to start this program again.
fs::path own_program();

/// Runs a program from the PATH, with no shell and no input or output. Returns whether it ran and exited 0.
bool succeeds(std::vector<std::string> words);

} // namespace annals::io
