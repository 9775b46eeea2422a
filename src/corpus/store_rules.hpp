#pragma once

#include "corpus/destination.hpp"

#include <annals/history.hpp>

namespace annals::corpus {

/// Today's rules for a store that is only read.
class StoreRules {
public:
  /// Those of the repository in `choice`. A store that is named by its key has those of a checkout that has written to
  /// it, or if none can be read the built-in ones. Throws Error("bad-config") only for a repository that is named.
  explicit StoreRules(const StoreChoice& choice);

  [[nodiscard]] const store::Home& home() const { return home_; }
  [[nodiscard]] const redact::RuleSet& rules() const { return own_ ? own_->rules() : redact::RuleSet::built_in(); }
  [[nodiscard]] const io::Hmac& tag_key() const { return tag_key_; }
  [[nodiscard]] store::LearnedFile& learned() { return learned_; }
  /// Why a checkout's rules were passed over.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

private:
  store::Home home_;
  io::Hmac tag_key_;
  store::LearnedFile learned_;
  std::optional<RepositoryRules> own_;
  std::vector<std::string> notices_;
};

} // namespace annals::corpus
