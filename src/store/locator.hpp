// Which store a checkout has. docs/repositories.md gives the rules.
#pragma once

#include "repo/repository.hpp"
#include "store/checkout_list.hpp"
#include "store/home.hpp"
#include "store/key.hpp"

namespace annals::store {

/// For one thread at a time.
class Locator {
public:
  explicit Locator(Home home) : home_(std::move(home)), list_(home_.folder()) {}

  /// Writes no pin. Throws Error("empty-repository"), Error("shallow-clone") or Error("repository-unreadable").
  std::string key_of(repo::Repository& repository) { return key_of(repository, 0); }

  /// As `key_of`, and from now on this object takes the store for that checkout's, as it would be after `pin`.
  std::string assume(repo::Repository& repository);
  /// As `key_of`, and makes it the checkout's store for good, unless its default branch has another. The checkout's
  /// path is noted unless it `is_secret`.
  std::string pin(repo::Repository& repository, const std::function<bool(const std::string&)>& is_secret);

  /// Those that have written to the store with this key, or with no key to any store.
  std::vector<repo::Checkout> live_checkouts(const std::string& key = "");
  /// Where the store's repository is, or else last was. Failing that, the store's name and key.
  std::string describe(const std::string& key);
  /// The remotes that the store's checkouts have, or last had.
  Remotes remotes_of_store(const std::string& key);
  /// The keys of all stores of this root commit, the one without a suffix first.
  std::set<std::string> keys_of_root(const std::string& root_commit);

  /// The other stores that sessions of this one may once have been in: those of its root commit, and after `pin` or
  /// `assume` that of the checkout's default branch.
  std::set<std::string> related_keys(const std::string& key);

  /// What `pin` found that a person should know.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

private:
  std::string key_of(repo::Repository& repository, int depth);
  bool is_copied_pin(const Pin& pin, repo::Repository& repository);
  /// Whether the store is that of checkouts which all have remotes, and none of these.
  bool is_strangers(const std::string& key, const Remotes& remotes);
  std::string rival_of(const std::string& key, repo::Repository& repository);
  std::string root_to_use(repo::Repository& repository);
  std::string key_by_remotes(repo::Repository& repository, const std::string& root_commit);
  /// A live checkout that has this store, but shares no remote with `repository`, while no other does.
  std::optional<repo::Checkout> stranger_in(const std::string& key, repo::Repository& repository);
  [[nodiscard]] bool is_pinned_and_listed(const repo::Checkout& checkout, const std::string& key) const;
  /// To the end of `known`, and not to the list on disk.
  void add(repo::Repository& repository, const std::string& key);
  const std::vector<KnownCheckout>& known();
  const std::vector<std::string>& store_keys();

  Home home_;
  CheckoutList list_;
  std::optional<std::vector<KnownCheckout>> known_;
  std::optional<std::vector<std::string>> store_keys_;
  std::string rival_;
  std::vector<std::string> notices_;
};

} // namespace annals::store
