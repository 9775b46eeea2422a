// Data goes to stdout, everything else to stderr.
#pragma once

#include "io/json_writer.hpp"

#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

namespace annals::cli {

enum class Exit : std::uint8_t { done = 0, could_not_run = 1, wrong_usage = 2, something_refused = 3, not_found = 4 };
enum class Style : std::uint8_t { bold = 1, dim = 2, red = 31, green = 32, yellow = 33 };

/// Thrown when nobody reads stdout any more.
struct ClosedPipe : std::exception {};

struct Console {
  bool json = false;
  unsigned workers = 0;
  std::string color = "auto";
  /// Set it before printing, so that it holds when the reader leaves early.
  Exit exit = Exit::done;

  /// `text` in a style, if stdout takes colour.
  [[nodiscard]] std::string styled(std::string_view text, Style style) const;
  /// Prints each as a notice, and makes the exit status say that there were some.
  void report_damage(const std::vector<std::string>& messages);
};

void print(std::string_view text);
/// Prints transcript text: byte for byte, unless stdout is a terminal.
void print_content(std::string_view text);
void print_json(const std::function<void(io::JsonWriter&)>& write_members);
void print_to_stderr(std::string_view text);
void notice(std::string_view text);

bool is_terminal(int descriptor);

} // namespace annals::cli
