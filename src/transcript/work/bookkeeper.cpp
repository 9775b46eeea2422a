#include "transcript/work/bookkeeper.hpp"

namespace annals::transcript {

using Ending = Ledger::Ending;

Ledger::Name OpenLedger::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) {
    return known->second;
  }
  ledger.names.emplace_back(text);
  return names_.emplace(text, static_cast<Ledger::Name>(ledger.names.size() - 1)).first->second;
}

void OpenLedger::add_usage(std::uint64_t local_key, const Ledger::Response& response) {
  if (const auto [index, is_new] = responses_.add(local_key); is_new) {
    ledger.responses.push_back(response);
  } else {
    ledger.responses[index].tokens = response.tokens;
  }
}

Ledger::Item Bookkeeper::item(std::uint64_t key, Time time, std::string_view name) const {
  return {key, time, book_.name(name), session_, of_agent_, agent_type_};
}

void Bookkeeper::begin(std::string_view id, std::uint64_t key, Time time) {
  if (!current_ || request().answered) {
    current_ = book_.ledger.requests.size();
    book_.ledger.requests.emplace_back();
  }
  request() = {item(key, time, ""), io::id_hash(id)};
  closed_ = false;
  awaited_ = {};
}

void Bookkeeper::reply(std::uint64_t key, Time time, std::string_view model) {
  if (!is_open()) {
    begin("", key, std::nullopt);
  }
  Ledger::Request& current = request();
  if (!current.answered) {
    current.session = session_;
  }
  current.answered = true;
  current.name = model.empty() || model == book_.ledger.names[current.name] ? current.name : book_.name(model);
  carry_on(time);
}

void Bookkeeper::evidence(Time time) {
  if (is_running() && time && (request().evidence.empty() || *time > request().evidence.back())) {
    request().evidence.push_back(*time);
  }
}

void Bookkeeper::carry_on(Time time) {
  end(std::nullopt, Ending::none);
  evidence(time);
}

void Bookkeeper::end(Time time, Ending ending) {
  if (is_open()) {
    request().ending = ending;
    request().ended_at = time;
  }
}

void Bookkeeper::retract() {
  if (is_open()) {
    request().answered = false;
  }
}

void Bookkeeper::call(std::string_view id, std::string_view tool, Time time) {
  const std::uint64_t hash = io::id_hash(id);
  if (awaited_.try_emplace(hash, book_.ledger.calls.size()).second) {
    book_.ledger.calls.push_back({item(key_of(hash, time), time, tool)});
  }
}

void Bookkeeper::result(std::string_view id, Time time) {
  if (const auto call = awaited_.extract(io::id_hash(id))) {
    book_.ledger.calls[call.mapped()].answered_at = time;
  }
  evidence(time);
}

std::uint64_t key_of(std::uint64_t id, Time time) {
  return io::id_hash(id, static_cast<std::uint64_t>(time.value_or(0)));
}

} // namespace annals::transcript
