#include "transcript/hook_input.hpp"

#include "io/text.hpp"
#include "transcript/harness.hpp"

namespace annals::transcript {

std::vector<fs::path> transcripts_in_hook_input(io::Json input) {
  const char* home = std::getenv("HOME");
  std::vector<fs::path> paths;
  for (const char* member : {"transcript_path", "agent_transcript_path"}) {
    if (const std::string_view path = input[member].string(); path.starts_with("~/") && home != nullptr) {
      paths.push_back(fs::path(home) / path.substr(2));
    } else if (!path.empty() && !io::contains(path, std::string_view("\0", 1))) {
      paths.push_back(fs::path(input["cwd"].string()) / path);
    }
  }
  return paths;
}

bool ends_session(io::Json input) {
  return input["hook_event_name"].string() == session_end_event;
}

} // namespace annals::transcript
