// Forks, resumes, sub-agents and second records repeat history. This picks the one copy of each item that counts.
#pragma once

#include "transcript/work/ledger.hpp"

namespace annals::stats {

/// One transcript's ledger, and whose it is.
struct Account {
  transcript::Ledger ledger;
  std::string session_id;
  bool is_agent = false;
  std::string agent_type;
  std::size_t thread = 0; ///< On its shelf.

  [[nodiscard]] bool is_agents(const transcript::Ledger::Item& item) const { return is_agent || item.of_agent; }
};

template <typename Item>
struct Original {
  const Item* item = nullptr;       ///< The fullest copy.
  const Account* account = nullptr; ///< Where that is, which gives its names.
  const Account* owner = nullptr;   ///< Whose work it was.
  bool is_copy = false;             ///< Whether even the owner only copied it, from a session that is not here.
};

// With equal claims, the earlier account is the owner.

std::vector<Original<transcript::Ledger::Request>> original_requests(const std::vector<Account>& accounts);
std::vector<Original<transcript::Ledger::Response>> original_responses(const std::vector<Account>& accounts);
std::vector<Original<transcript::Ledger::Call>> original_calls(const std::vector<Account>& accounts);

} // namespace annals::stats
