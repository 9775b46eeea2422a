// A session "s-a" with sub-agents.
#pragma once

#include "support/board.hpp"

namespace annals::test {

/// The main thread, or with an id a sub-agent of it.
Speaker voice(const std::string& agent = "");
std::string said(const Speaker& speaker, int second, const std::string& text, const std::string& type = "assistant");
/// A call that starts a sub-agent, and its result, which names `agent` unless that is empty.
std::string spawn(const Speaker& speaker, int second, const std::string& input, const std::string& agent);

class Session : public Board {
public:
  [[nodiscard]] fs::path file_of(const std::string& agent) const;
  void put_agent(const std::string& agent, const std::string& lines, const std::string& sidecar = "") const;

  /// `annals stream ARGUMENTS --json` on the files. It ingests them too, and checks that the store alone gives the
  /// same.
  [[nodiscard]] Result stream(const std::string& arguments, const std::string& session = "s-a") const;
};

/// "branch: text" for each event of a page.
Strings texts_in(const Result& page);

} // namespace annals::test
