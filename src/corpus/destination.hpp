#pragma once

#include "redact/rule_set.hpp"
#include "store/home.hpp"
#include "store/store.hpp"

namespace annals::corpus {

/// A checkout's rules, together with those that the caller's identity adds.
class RepositoryRules {
public:
  /// `path` is anywhere inside the checkout. Throws Error for a repository or a configuration that cannot be used.
  explicit RepositoryRules(const fs::path& path);

  [[nodiscard]] const repo::Checkout& checkout() const { return checkout_; }
  [[nodiscard]] const redact::RuleSet& rules() const { return rules_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return rules_.notices(); }

private:
  repo::Checkout checkout_;
  redact::RuleSet rules_;
};

/// Where records go. It is built from one path, so its root, key, rules and store are one repository's.
class Destination : public RepositoryRules {
public:
  /// Creates nothing unless `writable`, and nothing at all if the configuration is wrong.
  Destination(const fs::path& path, const store::Home& home, bool writable);

  [[nodiscard]] const fs::path& root() const { return checkout().root; }
  [[nodiscard]] const repo::HistoryConfig& history() const { return history_; }
  /// Where keys of repositories are remembered; empty if nothing may be written.
  [[nodiscard]] const fs::path& key_cache() const { return key_cache_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const store::Store& store() const { return store_; }
  [[nodiscard]] const io::Hmac& tag_key() const { return tag_key_; }
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

private:
  repo::HistoryConfig history_;
  fs::path key_cache_;
  std::string key_;
  store::Store store_;
  io::Hmac tag_key_;
  std::string fingerprint_;
};

} // namespace annals::corpus
