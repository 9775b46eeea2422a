#include "query/list/parts.hpp"

#include "index/titles.hpp"
#include "query/agent/source.hpp"
#include "query/list/branches.hpp"
#include "store/sessions/resolver.hpp"
#include "store/sessions/short_ids.hpp"
#include "store/sessions/target.hpp"
#include "store/sessions/whole_sessions.hpp"

#include <charconv>
#include <ranges>
#include <unordered_map>

namespace annals::query::list {
namespace {

store::Contents contents_of_session(const store::Store& store, const std::string& session) {
  std::set<std::string> ids{session};
  if (std::error_code ignored; !fs::exists(store.records_folder() / store::session_key(session), ignored)) {
    ids.clear();
    const store::Contents found = store.with_prefix(session);
    for (const store::StoredRecord& record : found.records) {
      ids.insert(record.info.session_id);
    }
    if (store::only_match(ids, session).empty()) {
      return {.damage = found.damage};
    }
  }
  return store::session_with_id(store, store::only_match(ids, session)).contents;
}

store::Contents contents_of_sessions(const store::Store& store, const std::vector<std::string>& sessions) {
  store::Contents all;
  for (const std::string& session : sessions) {
    all.add(contents_of_session(store, session));
  }
  std::ranges::sort(all.records, {}, &store::StoredRecord::path);
  all.records.erase(std::ranges::unique(all.records, {}, &store::StoredRecord::path).begin(), all.records.end());
  return all;
}

bool passes(const store::RecordInfo& info, const ListFilter& filter) {
  return info.is_transcript() && overlaps(filter.since, filter.until, info.started_at, info.ended_at) &&
         keeps(filter.harnesses, info.harness);
}

/// The sessions among which the filter's are, if the index can tell those from the rest.
std::optional<store::Contents> latest_for(const store::Store& store, ShortIds::Indexes& indexes,
                                          const ListFilter& filter) {
  if (!filter.branches.empty() || (!filter.limit && !filter.since)) {
    return std::nullopt;
  }
  // One session more than the limit tells whether the listing is truncated.
  const std::uint64_t limit = std::min<std::uint64_t>(filter.limit.value_or(UINT32_MAX), UINT32_MAX);
  return store::latest_sessions(indexes.of(store.folder()), limit + 1, filter.since,
                                [&](const auto& contents, const auto& is_ahead) {
                                  const store::Ancestry ancestry(contents);
                                  std::set<std::string_view> sure;
                                  for (const store::StoredRecord& record : contents.records) {
                                    if (passes(record.info, filter) && is_ahead(record)) {
                                      sure.insert(ancestry.session_of(record.info));
                                    }
                                  }
                                  return sure.size() > limit;
                                });
}

std::uint64_t folder_number(const fs::path& record) {
  constexpr std::size_t digits = 16;
  const std::string_view key = std::string_view(std::prev(record.end(), 2)->native()).substr(0, digits);
  std::uint64_t number = 0;
  std::from_chars(key.begin(), key.end(), number, 16);
  return number;
}

/// Makes the parts of one listing.
class PartMaker {
public:
  explicit PartMaker(const ListFilter& filter) : branches(filter.branches), filter_(filter) {}

  Part part_of(const store::Store& store, std::uint32_t store_number, store::Contents contents) {
    const store::Ancestry ancestry(contents);
    if (!filter_.branches.empty()) {
      keep_branches(store, ancestry, contents);
    }
    damage.merge(contents.damage);
    std::unordered_map<std::string_view, std::uint64_t> numbers;
    std::vector<Rank> all;
    Part part;
    for (const store::StoredRecord& record : contents.records) {
      const auto number = numbers.try_emplace(ancestry.session_of(record.info), sessions_seen_ + numbers.size()).first;
      all.push_back({record.info.ended_at, record.info.sequence, folder_number(record.path), store_number,
                     static_cast<std::uint32_t>(all.size()), number->second});
      if (passes(record.info, filter_)) {
        part.ranks.push_back(all.back());
      }
    }
    sessions_seen_ += numbers.size();
    std::ranges::sort(part.ranks, std::mem_fn(&Rank::precedes));
    SessionLimit<std::uint64_t> limit(filter_.limit);
    std::erase_if(part.ranks, [&](const Rank& rank) { return !limit.admits(rank.session); });
    part.listing.truncated = limit.has_refused();
    fill(store, std::move(contents), all, part);
    return part;
  }

  BranchFilter branches;
  std::map<fs::path, std::string> damage;

private:
  void keep_branches(const store::Store& store, const store::Ancestry& ancestry, store::Contents& contents) {
    store::TranscriptSet set = store::set_of(store, contents, "");
    std::map<std::string, std::set<std::string>> of_session = branches_by_session(set);
    contents.damage = std::move(set.unreadable);
    std::erase_if(contents.records, [&](const store::StoredRecord& record) {
      return !branches.keeps(of_session[ancestry.session_of(record.info)]);
    });
  }

  /// Gives the part its records, with what only their text tells: the titles and the sub-agents that the other verbs
  /// know them by. `all` has a rank for each of `contents`.
  void fill(const store::Store& store, store::Contents contents, const std::vector<Rank>& all, Part& part) const {
    const bool is_narrowed = filter_.since || filter_.until || filter_.limit || !filter_.harnesses.empty();
    std::set<std::uint64_t> kept;
    std::ranges::transform(part.ranks, std::inserter(kept, kept.end()), &Rank::session);
    store::Contents transcripts;
    std::vector<std::size_t> in_set(all.size());
    for (const Rank& rank : all) {
      store::StoredRecord& record = contents.records[rank.place];
      if (record.info.is_transcript() && kept.contains(rank.session)) {
        in_set[rank.place] = transcripts.records.size();
        transcripts.records.push_back(std::move(record));
      } else if (!record.info.is_transcript() && (!is_narrowed || kept.contains(rank.session))) {
        part.listing.attachments.push_back(summary_of(std::move(record)));
        part.attachment_ranks.push_back(rank);
      }
    }
    store::TranscriptSet set = store::set_of(store, transcripts, "", true);
    index::renew_titles(set, 0);
    std::map<std::string, std::vector<Branch>> agents = agent::name_sub_agents(set, 0);
    part.listing.records.reserve(part.ranks.size());
    for (const Rank& rank : part.ranks) {
      store::TranscriptInfo& info = set.transcripts[in_set[rank.place]];
      RecordSummary& summary =
          part.listing.records.emplace_back(summary_of(std::move(transcripts.records[in_set[rank.place]])));
      summary.title = std::move(info.outline.title);
      summary.agent_type = std::move(info.agent_type);
      summary.session_agents = agents[info.session_id].size();
    }
  }

  const ListFilter& filter_;
  std::uint64_t sessions_seen_ = 0;
};

} // namespace

Parts::Parts(const StoreChoice& choice, const ListFilter& filter, const std::function<void(Part&)>& visit)
    : indexes(std::make_shared<ShortIds::Indexes>()), limit_(filter.limit) {
  check_harnesses(filter.harnesses);
  check_period(filter.since, filter.until);
  std::vector<std::string> sessions = together(filter.session, filter.sessions);
  for (std::string& session : sessions) {
    if (session == store::last_target) {
      session = store::id_meant(store::store_for_target(choice, session), session);
    }
  }
  PartMaker maker(filter);
  std::uint32_t stores = 0;
  const Notify on_damage = [&](const std::string& message) { remarks.damage.push_back(message); };
  store::for_each_store(choice, on_damage, [&](const StoreSummary& each) {
    const std::uint32_t number = *left_out_.insert(stores++).first;
    const store::Store store(each.folder);
    const auto add = [&](store::Contents contents) {
      Part part = maker.part_of(store, number, std::move(contents));
      remarks.truncated = remarks.truncated || part.listing.truncated;
      for (std::vector<RecordSummary>* records : {&part.listing.records, &part.listing.attachments}) {
        std::ranges::for_each(*records,
                              [&](RecordSummary& one) { one.repository = choice.all_repos ? each.name : ""; });
      }
      visit(part);
    };
    if (!sessions.empty()) {
      add(contents_of_sessions(store, sessions));
    } else if (std::optional<store::Contents> latest = latest_for(store, *indexes, filter)) {
      add(std::move(*latest));
    } else {
      store::visit_whole_sessions(store, add);
    }
    left_out_.erase(number);
  });
  std::ranges::copy(std::views::values(maker.damage), std::back_inserter(remarks.damage));
  remarks.notices = maker.branches.notices();
}

} // namespace annals::query::list
