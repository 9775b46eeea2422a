// Passwords, the ways in which a session repeats them, and backlogs made of those.
#pragma once

#include "support/samples.hpp"
#include "support/sandbox.hpp"

namespace annals::test {

/// Sixteen letters and digits; the same for the same seed.
std::string password(unsigned seed = 1);

std::string base64(std::string_view bytes);
/// As `xxd` prints it, or with `in_pairs` as `hexdump -C` does.
std::string hex_dump(std::string_view bytes, bool in_pairs = false);

/// Texts that hold `value` without saying what it is: bare, glued, escaped, encoded, wrapped and cut short.
Strings repeats_of(const std::string& value);

/// Whether six consecutive characters of `value` are in `text`.
bool shows(std::string_view text, std::string_view value);

/// Sessions with sub-agents and spilled output, in which each value is named once and repeated anywhere.
struct Backlog {
  Strings values;
  std::map<fs::path, Strings> lines; ///< By the path of their file, from the folder of logs.

  Backlog(const Sandbox& box, unsigned seed, unsigned sessions);
  void write(const Sandbox& box) const;
};

/// The text of each record, by its path below the stores.
std::map<fs::path, std::string> bodies_in(const Sandbox& box);

} // namespace annals::test
