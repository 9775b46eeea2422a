#include "corpus/destination.hpp"

namespace annals::corpus {
namespace {

redact::Caller caller_in(const repo::Repository& repository) {
  const char* home = std::getenv("HOME");
  return {home != nullptr ? home : "", repository.identities()};
}

} // namespace

RepositoryRules::RepositoryRules(const fs::path& path)
    : repository_(repo::Checkout::require(path)), config_(repo::load_rule_config(repository_.checkout().root)),
      rules_(config_, caller_in(repository_)) {}

Destination::Destination(const fs::path& path, const store::Home& home, bool writable)
    : RepositoryRules(path), history_(repo::load_history_config(root())), key_cache_(writable ? home.cache() : ""),
      key_(repository().key(key_cache_)), store_(home.folder() / key_), tag_key_(home.tag_key(writable)),
      fingerprint_(rules().fingerprint(tag_key_)) {
  if (writable) {
    io::make_private_directories(home.cache());
  }
}

} // namespace annals::corpus
