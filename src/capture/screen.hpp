#pragma once

#include "corpus/crew.hpp"
#include "corpus/destination.hpp"

namespace annals::capture {

/// The destination of a hook or a timed job, which leave paths and messages under $ANNALS_HOME. Those are screened by
/// the destination's rules, or by the built-in ones if it could not be opened.
class Screen {
public:
  explicit Screen(store::Home home) : home_(std::move(home)) {}

  /// Throws Error.
  const corpus::Destination& open(const fs::path& into);

  [[nodiscard]] const store::Home& home() const { return home_; }
  /// `text` unchanged, unless it holds a secret.
  std::string shown(const std::string& text);

private:
  store::Home home_;
  std::optional<corpus::Destination> destination_;
  io::Hmac no_key_{""};
  std::optional<corpus::Worker> worker_;
};

} // namespace annals::capture
