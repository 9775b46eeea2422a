#include "stats/transcripts.hpp"

#include "corpus/notes.hpp"
#include "io/id_table.hpp"
#include "io/text.hpp"
#include "stats/originals.hpp"

#include <fmt/core.h>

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

/// Reading a store's whole ledgers takes twice as long as all the rest, so summaries serve where they give the same.
std::vector<Ledger> ledgers_for(const Query& query, corpus::Shelf& shelf, unsigned workers) {
  using corpus::LedgerDetail;
  std::vector<Ledger> ledgers(shelf.threads.size());
  std::vector<std::size_t> indices = corpus::indices_below(ledgers.size());
  if (shelf.store && shelf.session_id.empty() && !query.since && !query.until && query.by <= Grouping::model &&
      query.active.empty() && query.remote.empty()) {
    corpus::read_ledgers(shelf, indices, workers, LedgerDetail::summary, ledgers);
    indices = in_need_of_detail(ledgers, query.as_of);
  }
  corpus::read_ledgers(shelf, indices, workers, query.by == Grouping::tool ? LedgerDetail::all : LedgerDetail::no_calls,
                       ledgers);
  return ledgers;
}

/// In the order of their claims to what several have: a resume's copy outlasts its original.
std::vector<Account> accounts_of(corpus::Shelf& shelf, const Query& query, unsigned workers, Report& report) {
  if (!shelf.store && shelf.session_id.empty()) {
    corpus::identify_files(shelf, workers);
    if (query.by == Grouping::agent) {
      corpus::describe_agents(shelf);
    }
  }
  std::vector<Ledger> ledgers = ledgers_for(query, shelf, workers);
  report.unread_transcripts = shelf.unreadable.size();
  std::vector<Account> accounts;
  accounts.reserve(ledgers.size());
  for (std::size_t index = 0; index < ledgers.size(); ++index) {
    const corpus::Thread& thread = shelf.threads[index];
    const std::string& path = thread.target.path.native();
    Account& account = accounts.emplace_back(Account{std::move(ledgers[index]),
                                                     shelf.session_id.empty() ? thread.session_id : shelf.session_id,
                                                     !thread.agent_id.empty(), thread.agent_type});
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

/// The sessions and requests that ids on the command line stand for.
class Named {
public:
  Named(const std::vector<std::string>& ids, const std::vector<Account>& accounts, Report& report) {
    for (const std::string& id : ids) {
      const std::size_t known = sessions_.size() + requests_.size();
      for (const Account& account : accounts) {
        if (io::equal_caseless(account.session_id, id)) {
          sessions_.insert(account.session_id);
        }
        for (const std::uint64_t hash : {io::id_hash(id), io::id_hash(io::lowered(id))}) {
          if (std::ranges::count(account.ledger.requests, hash, &Ledger::Request::id) > 0) {
            requests_.insert(hash);
          }
        }
      }
      if (sessions_.size() + requests_.size() == known) {
        report.notices.push_back(id + " is not the whole id of a session or request here");
      }
    }
  }

  [[nodiscard]] bool has(const Account& account) const { return sessions_.contains(account.session_id); }
  [[nodiscard]] bool has(const Ledger::Request& request) const { return requests_.contains(request.id); }

private:
  std::multiset<std::string> sessions_;
  std::multiset<std::uint64_t> requests_;
};

/// A request's evidence in the engine's terms. What lies after `as_of` has not happened yet.
Request evidence_of(const Ledger::Request& noted, std::int64_t as_of) {
  Request request{.started_at = noted.time};
  if (const auto later = std::ranges::upper_bound(noted.evidence, as_of); later != noted.evidence.begin()) {
    request.events.push_back({Event::Kind::output, *std::prev(later)});
  }
  if (noted.ending != Ledger::Ending::none && noted.ended_at && noted.ended_at >= noted.time &&
      noted.ended_at <= as_of) {
    request.events.push_back({Event::Kind::closing, noted.ended_at});
  }
  return request;
}

class Adder {
public:
  Adder(const std::vector<Account>& accounts, const Query& query, Report& report)
      : accounts_(accounts), query_(query), report_(report), active_(query.active, accounts, report),
        remote_(query.remote, accounts, report) {
    std::set<std::string_view> with_main;
    std::set<std::string_view> without_main;
    for (const Account& account : accounts) { // Main threads come first.
      cards_.push_back(report.session_id.empty() ? &report.cards[account.session_id] : nullptr);
      if (!account.is_agent) {
        with_main.insert(account.session_id);
        note_latest(account);
      } else if (!with_main.contains(account.session_id) && !account.ledger.responses.empty()) {
        without_main.insert(account.session_id);
      }
    }
    report.sessions_without_main = without_main.size();
  }

  void add(const Original<Ledger::Request>& original) {
    const Ledger::Request& noted = *original.item;
    const bool is_agents = original.owner->is_agents(noted);
    Request request = evidence_of(noted, query_.as_of);
    const bool has_ended = !request.events.empty() && request.events.back().kind == Event::Kind::closing;
    const auto latest = latest_.find(original.owner->session_id);
    request.leased = active_.has(noted) || (!has_ended && latest != latest_.end() && latest->second->key == noted.key);
    request.remote = remote_.has(noted) || remote_.has(*original.owner);
    if (!noted.answered && !request.leased) {
      return;
    }
    Timing timing = timing_of(request, query_.as_of);
    const std::optional<Timing> part = is_agents ? query_.narrowed(std::move(timing))
                                                 : report_.add(query_, std::move(timing), card_of(original.owner));
    report_.inferred_ends += part && !is_agents && has_ended && noted.ending == Ledger::Ending::inferred ? 1U : 0U;
    if (part && (query_.by == Grouping::agent || (query_.by == Grouping::model && !is_agents))) {
      group_of(original).add(*part);
    }
  }

  void add(const Original<Ledger::Response>& original) {
    const Ledger::Response& response = *original.item;
    if (response.tokens.total() == 0 || !query_.covers(response.time)) {
      return;
    }
    report_.total.add(response);
    if (Totals* card = card_of(original.owner)) {
      card->add(response);
    }
    if (query_.by != Grouping::none && query_.by != Grouping::tool) {
      group_of(original).add(response);
    }
  }

  void add(const Original<Ledger::Call>& original) {
    const Request call{.started_at = original.item->time,
                       .events = {{Event::Kind::closing, original.item->answered_at}},
                       .remote = remote_.has(*original.owner)};
    if (const std::optional<Timing> part = query_.narrowed(timing_of(call, query_.as_of))) {
      group_of(original).add(*part);
    }
  }

private:
  [[nodiscard]] Totals* card_of(const Account* account) const {
    return cards_[static_cast<std::size_t>(account - accounts_.data())];
  }

  /// A session's lease is for the last request that had begun.
  void note_latest(const Account& account) {
    for (std::size_t at = 0; active_.has(account) && at < account.ledger.requests.size(); ++at) {
      const Ledger::Request& request = account.ledger.requests[at];
      const Ledger::Request*& latest = latest_.try_emplace(account.session_id, &request).first->second;
      if (!request.of_agent && request.time <= query_.as_of && (!request.time || request.time >= latest->time)) {
        latest = &request;
      }
    }
  }

  template <typename Item>
  Totals& group_of(const Original<Item>& original) {
    if (query_.by == Grouping::agent) {
      const std::string& type = original.owner->is_agent ? original.owner->agent_type
                                                         : original.account->ledger.names.at(original.item->agent_type);
      return report_.groups[original.owner->is_agents(*original.item) ? type : "main"];
    }
    return report_.groups[query_.by == Grouping::day ? day_of(original.item->time)
                                                     : original.account->ledger.names.at(original.item->name)];
  }

  const std::vector<Account>& accounts_;
  const Query& query_;
  Report& report_;
  Named active_;
  Named remote_;
  std::vector<Totals*> cards_; ///< For each account.
  std::map<std::string, const Ledger::Request*> latest_;
};

} // namespace

Report work_on(corpus::Shelf& shelf, const Query& query, unsigned workers) {
  Report report{.session_id = shelf.session_id, .has_tokens = true};
  const std::vector<Account> accounts = accounts_of(shelf, query, workers, report);
  Adder adder(accounts, query, report);
  const auto add_all = [&](const auto& originals) {
    for (const auto& original : originals) {
      if (!original.is_copy || shelf.session_id.empty()) {
        adder.add(original);
      }
    }
  };
  add_all(original_requests(accounts));
  add_all(original_responses(accounts));
  add_all(original_calls(accounts));
  return report;
}

} // namespace annals::stats
