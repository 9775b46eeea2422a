#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace annals {

/// Thrown when a run cannot go on. The outcome of a single file is a value in a report, never an exception.
class Error : public std::runtime_error {
public:
  Error(std::string code, const std::string& message) : std::runtime_error(message), code_(std::move(code)) {}

  /// A stable name for the cause, such as "bad-config". docs/scripting.md lists them.
  [[nodiscard]] const std::string& code() const noexcept { return code_; }

private:
  std::string code_;
};

} // namespace annals
