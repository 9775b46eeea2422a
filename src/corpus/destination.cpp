#include "corpus/destination.hpp"

namespace annals::corpus {
namespace {

redact::Caller caller_in(const repo::Checkout& checkout) {
  const char* home = std::getenv("HOME");
  return {home != nullptr ? home : "", repo::Repository(checkout).identities()};
}

} // namespace

RepositoryRules::RepositoryRules(const fs::path& path)
    : checkout_(repo::Checkout::require(path)),
      rules_(repo::load_rule_config(checkout_.root), [checkout = checkout_] { return caller_in(checkout); }) {}

Destination::Destination(const fs::path& path, const store::Home& home, bool writable)
    : RepositoryRules(path), history_(repo::load_history_config(root())), key_cache_(writable ? home.cache() : ""),
      key_(repo::key_of(checkout(), key_cache_)), store_(home.folder() / key_), tag_key_(home.tag_key(writable)),
      fingerprint_(rules().fingerprint(tag_key_)) {
  if (writable && !fs::exists(key_cache_)) {
    io::make_private_directories(key_cache_);
    repo::key_of(checkout(), key_cache_); // Now it can be remembered.
  }
}

} // namespace annals::corpus
