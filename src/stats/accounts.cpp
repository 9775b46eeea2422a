#include "stats/accounts.hpp"

#include "corpus/notes.hpp"
#include "io/id_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::stats {
namespace {

using transcript::Ledger;

Time end_of(const Ledger& ledger) {
  return ledger.responses.empty() ? std::nullopt : ledger.responses.back().time;
}

/// The summaries that cannot stand for their ledgers: they share a response, or `as_of` cuts into a request.
std::vector<std::size_t> in_need_of_detail(const std::vector<Ledger>& summaries, std::int64_t as_of) {
  std::size_t count = 0;
  for (const Ledger& summary : summaries) {
    count += summary.response_ids.size();
  }
  io::IdTable ids(count);
  std::vector<std::size_t> ends; // How many ids there were after each summary.
  std::set<std::size_t> needy;
  const auto is_cut = [as_of](const Ledger::Request& request) {
    return !request.evidence.empty() && request.evidence.back() > as_of;
  };
  for (const Ledger& summary : summaries) {
    for (const std::uint64_t id : summary.response_ids) {
      if (const auto [number, is_new] = ids.add(id); !is_new) {
        needy.insert({ends.size(), static_cast<std::size_t>(std::ranges::upper_bound(ends, number) - ends.begin())});
      }
    }
    if (std::ranges::any_of(summary.requests, is_cut)) {
      needy.insert(ends.size());
    }
    ends.push_back(ids.size());
  }
  return {needy.begin(), needy.end()};
}

std::vector<Ledger> ledgers_for(const Query& query, corpus::Shelf& shelf, bool in_summary, unsigned workers) {
  using corpus::LedgerDetail;
  std::vector<Ledger> ledgers(shelf.threads.size());
  std::vector<std::size_t> indices = corpus::indices_below(ledgers.size());
  if (in_summary) {
    corpus::read_ledgers(shelf, indices, workers, LedgerDetail::summary, ledgers);
    indices = in_need_of_detail(ledgers, query.as_of);
  }
  corpus::read_ledgers(shelf, indices, workers, query.by == Grouping::tool ? LedgerDetail::all : LedgerDetail::no_calls,
                       ledgers);
  return ledgers;
}

} // namespace

std::vector<Account> accounts_of(corpus::Shelf& shelf, const Query& query, bool in_summary, unsigned workers,
                                 Report& report) {
  corpus::identify_threads(shelf, query.by == Grouping::agent, workers);
  std::vector<Ledger> ledgers = ledgers_for(query, shelf, in_summary, workers);
  report.unread_transcripts = shelf.unreadable.size();
  std::vector<Account> accounts;
  accounts.reserve(ledgers.size());
  for (std::size_t index = 0; index < ledgers.size(); ++index) {
    const corpus::Thread& thread = shelf.threads[index];
    const std::string& path = thread.target.path.native();
    Account& account = accounts.emplace_back(Account{std::move(ledgers[index]),
                                                     shelf.session_id.empty() ? thread.session_id : shelf.session_id,
                                                     !thread.agent_id.empty(), thread.agent_type, index});
    const Ledger& ledger = account.ledger;
    if (account.session_id.empty() && !(ledger.requests.empty() && ledger.responses.empty())) {
      account.session_id = thread.place.lexically_relative(shelf.root);
    }
    report.damaged_lines += ledger.damaged_lines;
    if (ledger.damaged_lines > 0) {
      report.notices.push_back(
          fmt::format("{}: damaged lines: {}; only their whole entries count", path, ledger.damaged_lines));
    } else if (ledger.is_foreign) {
      report.notices.push_back(path + " is no transcript of a known harness");
    }
  }
  std::erase_if(accounts, [](const Account& account) { return account.session_id.empty(); });
  std::ranges::stable_sort(accounts, {}, [](const Account& account) {
    return std::tuple(account.is_agent, end_of(account.ledger), std::string_view(account.session_id));
  });
  return accounts;
}

} // namespace annals::stats
