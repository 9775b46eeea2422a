#include "model/usage.hpp"

#include "model/packing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

namespace annals::model {
namespace {

constexpr double nanodollars_per_dollar = 1e9;

class UsagePacker : public Packer {
public:
  /// Most responses have none of this, which then takes one byte.
  bool has_pricing(const Usage::Response& response) {
    const Usage::Billing& billing = response.billing;
    const bool has =
        (response.recorded_nanodollars() | billing.cache_write_1h | billing.web_searches | billing.modes) != 0;
    number(has);
    return has;
  }

  void cost(const Usage::Response& response) { number(response.recorded_nanodollars()); }
};

class UsageUnpacker : public Unpacker {
public:
  using Unpacker::Unpacker;

  bool has_pricing(const Usage::Response& /*response*/) { return next_number() != 0; }

  void cost(Usage::Response& response) {
    if (const std::uint64_t nanodollars = next_number(); nanodollars > 0) {
      response.cost_usd = static_cast<double>(nanodollars) / nanodollars_per_dollar;
    }
  }
};

/// The one list of members, for packing and for unpacking.
template <typename AnyUsage, typename Coder>
void code(AnyUsage& usage, Coder& coder, bool with_calls) {
  const auto code_item = [&](auto& item) {
    coder.hash(item.key);
    coder.time(item.time);
    coder.number(item.name);
    coder.number(item.session);
    coder.number(item.of_agent);
    coder.number(item.agent);
  };
  coder.number(usage.damaged_lines);
  coder.number(usage.is_foreign);
  coder.number(usage.is_metered);
  coder.number(usage.lacks_tokens);
  for (auto& name : coder.list(usage.names)) {
    coder.text(name);
  }
  for (auto& request : coder.list(usage.requests)) {
    code_item(request);
    coder.hash(request.id);
    coder.number(request.answered);
    coder.number(request.ending);
    for (auto& time : coder.list(request.evidence)) {
      coder.time(time);
    }
    coder.time(request.ended_at);
  }
  for (auto& response : coder.list(usage.responses)) {
    code_item(response);
    coder.hash(response.id);
    coder.number(response.tokens.input);
    coder.number(response.tokens.output);
    coder.number(response.tokens.cache_read);
    coder.number(response.tokens.cache_write);
    coder.number(response.count);
    coder.number(response.is_embedded);
    if (coder.has_pricing(response)) {
      coder.cost(response);
      coder.number(response.billing.cache_write_1h);
      coder.number(response.billing.web_searches);
      coder.number(response.billing.modes);
    }
    if (auto* sizes = coder.maybe(response.merged)) {
      coder.number(sizes->least);
      coder.number(sizes->most);
    }
  }
  for (auto& id : coder.list(usage.response_ids)) {
    coder.hash(id);
  }
  if (with_calls) {
    for (auto& call : coder.list(usage.calls)) {
      code_item(call);
      coder.time(call.answered_at);
    }
  }
}

/// What consecutive responses must share to be merged.
auto run_of(const Usage::Response& response) {
  // Where long-context rates commonly begin. Any other limit may fall inside a run, and costs a read of the full usage.
  constexpr std::array<std::uint64_t, 3> limits{100'000, 200'000, 272'000};
  return std::tuple(response.time ? Time(*response.time / Usage::summary_period_ms) : std::nullopt, response.name,
                    response.session, response.of_agent, response.is_embedded, response.tokens.total() == 0,
                    response.recorded_nanodollars() == 0, response.billing.modes, response.count == 1,
                    response.billing.web_searches == 0,
                    std::ranges::lower_bound(limits, response.tokens.prompt()) - limits.begin());
}

void merge_into(Usage::Response& run, const Usage::Response& next) {
  run.merged = {std::min(run.prompt_sizes().least, next.tokens.prompt()),
                std::max(run.prompt_sizes().most, next.tokens.prompt())};
  run.time = next.time;
  run.tokens += next.tokens;
  run.count += next.count;
  run.cost_usd = static_cast<double>(run.recorded_nanodollars() + next.recorded_nanodollars()) / nanodollars_per_dollar;
  run.billing.cache_write_1h += next.billing.cache_write_1h;
  run.billing.web_searches += next.billing.web_searches;
}

} // namespace

std::uint64_t Usage::Response::recorded_nanodollars() const {
  constexpr double max_usd = 1e6; // A double holds each nanodollar up to here.
  const double usd = cost_usd.value_or(0);
  return usd > 0 && usd < max_usd ? static_cast<std::uint64_t>(std::llround(usd * nanodollars_per_dollar)) : 0;
}

Usage::PromptSizes Usage::Response::prompt_sizes() const {
  return merged.value_or(PromptSizes{count == 1 ? tokens.prompt() : 0, tokens.prompt()});
}

Usage Usage::summary() const {
  Usage summary{.names = names,
                .damaged_lines = damaged_lines,
                .is_foreign = is_foreign,
                .is_metered = is_metered,
                .lacks_tokens = lacks_tokens};
  for (const Request& request : requests) {
    if (!request.of_agent) {
      std::vector<std::int64_t>& evidence = summary.requests.emplace_back(request).evidence;
      evidence.erase(evidence.begin(), evidence.end() - (evidence.empty() ? 0 : 1));
    }
  }
  const Response* previous = nullptr;
  for (const Response& response : responses) {
    summary.response_ids.push_back(response.id);
    if (previous != nullptr && response.count == 1 && run_of(*previous) == run_of(response)) {
      merge_into(summary.responses.back(), response);
    } else {
      summary.responses.push_back(response);
    }
    previous = &response;
  }
  return summary;
}

std::string Usage::packed() const {
  constexpr std::size_t usual_item_bytes = 32;
  UsagePacker packer;
  packer.bytes.reserve(usual_item_bytes * (names.size() + responses.size() + calls.size()));
  code(*this, packer, true);
  return std::move(packer.bytes);
}

Usage Usage::unpacked(std::string_view bytes, bool with_calls) {
  Usage usage;
  UsageUnpacker unpacker(bytes);
  code(usage, unpacker, with_calls);
  return usage;
}

} // namespace annals::model

namespace annals {

Tokens Tokens::with_cached_input(Tokens counts) {
  counts.input -= std::min(counts.input, counts.cache_read + counts.cache_write);
  return counts;
}

std::optional<Tokens> Tokens::since(const Tokens& earlier) const {
  if (input < earlier.input || output < earlier.output || cache_read < earlier.cache_read ||
      cache_write < earlier.cache_write) {
    return std::nullopt;
  }
  return Tokens{input - earlier.input, output - earlier.output, cache_read - earlier.cache_read,
                cache_write - earlier.cache_write};
}

Tokens& Tokens::operator+=(const Tokens& more) {
  input += more.input;
  output += more.output;
  cache_read += more.cache_read;
  cache_write += more.cache_write;
  return *this;
}

} // namespace annals
