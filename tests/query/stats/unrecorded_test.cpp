#include "query/stats/report.hpp"
#include "query/stats/session_facts.hpp"
#include "support/samples.hpp"
#include "support/sandbox.hpp"

namespace annals::test {
namespace {

using model::Usage;

/// A report to which each session adds one request without times, and one response.
struct UnrecordedReport {
  StatsReport report{.has_tokens = true};
  json::Parser parser;

  void add(const std::string& id, bool is_metered, bool answered, std::uint64_t tokens) {
    std::vector<query::stats::TranscriptUsage> transcripts{{.usage = {.is_metered = is_metered}, .session_id = id}};
    Usage& usage = transcripts.front().usage;
    usage.requests.emplace_back().answered = answered;
    usage.responses.emplace_back().tokens.input = tokens;
    std::vector<store::TranscriptSet> sets(1);
    sets.front().transcripts.emplace_back();
    const std::vector<std::string> repositories(1);
    const query::stats::SessionFacts facts = query::stats::session_facts(transcripts, sets, repositories);
    query::stats::add_request(report, {}, {.unrecorded = facts.at(id).unrecorded}, nullptr);
    query::stats::add_to(report.total, usage.responses.front(), {});
  }

  json::Json parsed() { return parser.parse(to_json(report)); }
};

} // namespace

TEST_CASE("what a harness does not record is unknown, and makes a sum with other sessions a lower bound") {
  UnrecordedReport sums;
  sums.add("no answer yet", false, false, 0);
  CHECK(sums.parsed()["tokens"]["input"].integer() == 0);
  CHECK(sums.parsed()["duration_ms"].integer() == 0);
  CHECK(sums.parsed()["lower_bound"].boolean() == false);

  sums.add("silent", false, true, 0);
  for (const char* member : {"tokens", "duration_ms", "elapsed_ms", "cost_usd"}) {
    CHECK(sums.parsed()[member].is_null());
  }

  sums.add("counted", false, true, 7);
  const json::Json mixed = sums.parsed();
  CHECK(mixed["tokens"]["input"].count() == 7);
  CHECK(mixed["lower_bound"].boolean() == true);
  CHECK(mixed["left_out"]["sessions_without_tokens"].count() == 1);
  CHECK(mixed["left_out"]["sessions_without_times"].count() == 2);
}

TEST_CASE("a session of a harness that records times as a rule has a time of zero until it does") {
  UnrecordedReport sums;
  sums.add("metered", true, true, 0);
  CHECK(sums.parsed()["duration_ms"].integer() == 0);
  CHECK(sums.parsed()["left_out"]["sessions_without_times"].integer() == 0);
}

TEST_CASE("a Codex session from before token counts has unknown tokens, and not zero") {
  const Sandbox box;
  write_file(box.logs / "rollout.jsonl",
             codex({.thread = "t-1", .cwd = box.repo}) + codex_prompt("hello") +
                 R"({"timestamp":"2026-03-01T10:00:09Z","type":"response_item","payload":{"type":"message",)"
                 R"("role":"assistant","content":[{"type":"output_text","text":"hi"}]}})"
                 "\n");
  box.ingest();
  const Result stats = box.history("stats --json");
  CHECK(stats.json["tokens"].is_null());
  CHECK(stats.json["left_out"]["sessions_without_tokens"].count() == 1);
}

} // namespace annals::test
