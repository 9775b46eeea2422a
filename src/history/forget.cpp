#include "history/forget.hpp"

#include "corpus/target.hpp"
#include "store/home.hpp"
#include "store/writer.hpp"
#include "transcript/evidence.hpp"

#include <fmt/format.h>

namespace annals::history {
namespace {

/// It need not be stored: forgetting it then keeps it out.
corpus::Session session_in_file(const store::Store& store, const fs::path& path) {
  io::JsonParser parser;
  const transcript::Identity identity = transcript::identify(
      transcript::evidence_in(*io::transcript_source(io::File::open(path)), io::to_the_end, parser), path);
  if (!identity.refusal.empty()) {
    throw Error("no-such-target", fmt::format("{}: {}", path.string(), identity.detail));
  }
  // What a nested thread takes for its session may be a sub-agent itself.
  for (const store::StoredRecord& record : store.all().records) {
    if (record.info.agent_id == identity.session_id) {
      return {record.info.session_id, store::session_key(record.info.session_id)};
    }
  }
  return {identity.session_id, store::session_key(identity.session_id)};
}

corpus::Session session_meant(const store::Store& store, const std::string& target) {
  if (const std::optional<Target> record = corpus::record_in_file(target)) {
    return corpus::session_of(store, store::id_in_name(record->path));
  }
  return corpus::names_file(target) ? session_in_file(store, target) : corpus::session_of(store, target);
}

} // namespace

Forgotten forget(const ForgetOptions& options) {
  const store::Store store = corpus::chosen_store({.repo = options.into});
  const corpus::Session session = session_meant(store, options.target);
  store::Writer writer(store, options.apply ? store::Writer::Mode::publish : store::Writer::Mode::discard,
                       options.on_wait);
  Forgotten result{session.id, store.with_key(session.key),
                   forks_of(session.key, store.all().records, options.workers)};
  if (options.apply) {
    writer.purge_leftovers();
    io::DerivedTable::remove(store::Home({}).source_cache());
    writer.forget(session.key);
    writer.finish();
  }
  return result;
}

} // namespace annals::history
