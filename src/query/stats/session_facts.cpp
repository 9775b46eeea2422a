#include "query/stats/session_facts.hpp"

#include <algorithm>
#include <map>

namespace annals::query::stats {
namespace {

using model::Usage;

/// What a session's transcripts have between them.
class SessionTally {
public:
  void add(const TranscriptUsage& transcript, const store::TranscriptInfo& info) {
    harness_ = harness_.empty() ? std::string_view(info.harness) : harness_;
    lines_by_set_[transcript.set_index] += info.lines.value_or(0);
    lacks_tokens_ = lacks_tokens_ || transcript.usage.lacks_tokens;
    const bool is_metered = transcript.usage.is_metered;
    for (const Usage::Request& request : transcript.usage.requests) {
      if (request.of_agent) { // A summary lacks these, and must give the same answer.
        continue;
      }
      is_unmetered_ = is_unmetered_ || (request.answered && !is_metered);
      // An error ends a request without naming a model.
      has_spent_ = has_spent_ || (request.answered && (request.name != 0 || request.ending == Usage::Ending::none));
      // A start alone gives no duration.
      has_times_ = has_times_ || (!transcript.is_agent && (request.ended_at || !request.evidence.empty()));
    }
    for (const Usage::Response& response : transcript.usage.responses) {
      has_tokens_ = has_tokens_ || response.tokens.total() > 0;
      has_cost_ = has_cost_ || response.tokens.prompt() > 0 || response.recorded_nanodollars() > 0;
    }
  }

  [[nodiscard]] SessionFact fact(std::string_view id, const std::vector<std::string>& repositories) const {
    const auto fullest = std::ranges::max_element(lines_by_set_, {}, [](const auto& set) { return set.second; });
    return {harness_,
            repositories.at(fullest->first),
            {.session_id = id,
             .tokens = lacks_tokens_ || ((is_unmetered_ || has_spent_) && !has_tokens_),
             .times = is_unmetered_ && !has_times_,
             .cost = lacks_tokens_ || ((is_unmetered_ || has_spent_) && !has_cost_)}};
  }

private:
  std::string_view harness_;
  std::map<std::size_t, std::uint64_t> lines_by_set_;
  bool is_unmetered_ = false; ///< It has had an answer, from a harness that may record nothing of it.
  bool has_spent_ = false;
  bool has_times_ = false;
  bool has_tokens_ = false;
  bool lacks_tokens_ = false;
  bool has_cost_ = false;
};

} // namespace

SessionFacts session_facts(const std::vector<TranscriptUsage>& transcripts, std::span<const store::TranscriptSet> sets,
                           const std::vector<std::string>& repositories) {
  std::unordered_map<std::string_view, SessionTally> tallies;
  for (const TranscriptUsage& transcript : transcripts) {
    tallies[transcript.session_id].add(transcript, sets[transcript.set_index].transcripts[transcript.transcript_index]);
  }
  SessionFacts facts;
  for (const auto& [id, tally] : tallies) {
    facts.emplace(id, tally.fact(id, repositories));
  }
  return facts;
}

} // namespace annals::query::stats
