#include "cli/console.hpp"

#include "cli/display.hpp"
#include "io/file.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace annals::cli {

std::string Console::styled(std::string_view text, Style style) const {
  const char* no_color = std::getenv("NO_COLOR");
  const bool wanted = color == "always" ||
                      (color == "auto" && is_terminal(STDOUT_FILENO) && (no_color == nullptr || *no_color == '\0'));
  return wanted ? fmt::format("\x1B[{}m{}\x1B[0m", static_cast<int>(style), text) : std::string(text);
}

void Console::report_damage(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    notice(message);
    exit = Exit::something_refused;
  }
}

void print(std::string_view text) {
  if (!io::write_all(STDOUT_FILENO, text)) {
    if (errno == EPIPE) {
      throw ClosedPipe();
    }
    io::throw_errno("write-failed", "standard output");
  }
}

void print_content(std::string_view text) {
  static const bool terminal = is_terminal(STDOUT_FILENO);
  if (terminal) {
    print(inert_lines(text));
  } else {
    print(text);
  }
}

void print_json(const std::function<void(io::JsonWriter&)>& write_members) {
  io::JsonWriter json;
  json.object([&] { write_members(json); });
  print(json.text());
  print("\n");
}

void print_to_stderr(std::string_view text) {
  io::write_all(STDERR_FILENO, text);
}

void notice(std::string_view text) {
  print_to_stderr(fmt::format("annals: {}\n", inert(text)));
}

bool is_terminal(int descriptor) {
  return ::isatty(descriptor) == 1;
}

} // namespace annals::cli
