#include "ingest/source_cache.hpp"

#include "os/log.hpp"
#include "os/path_text.hpp"
#include "os/stamps.hpp"
#include "json/writer.hpp"

#include <algorithm>

namespace annals::ingesting {
namespace {

constexpr std::size_t rows_a_write = 8192;

template <typename AnyCached, typename AnyEvidence, typename Visit>
void visit_members(AnyCached& cached, AnyEvidence& evidence, const Visit& visit) {
  visit_evidence(evidence, visit);
  visit("record", cached.record_id);
  visit("digest", cached.record_digest);
  visit("record_stamp", cached.record_stamp);
  visit("via", cached.record_via);
  visit("name", cached.name_digest);
  visit("bytes", cached.bytes);
  visit("held_back", cached.held_back_bytes);
}

bool holds_secret(const model::Evidence& evidence, redact::Redactor& redactor) {
  const auto is_secret = [&](const std::string& text) { return redactor.finds_secret(text); };
  return is_secret(evidence.commit) || is_secret(evidence.parent_thread) || is_secret(evidence.ancestor_thread) ||
         std::ranges::any_of(evidence.directories, is_secret) ||
         std::ranges::any_of(evidence.directory_hashes, is_secret) ||
         std::ranges::any_of(evidence.session_ids, is_secret) || std::ranges::any_of(evidence.agent_ids, is_secret);
}

} // namespace

// Raise the number in the table's name when a harness gathers other evidence.
SourceCache::SourceCache(const fs::path& file, const hash::Hmac& key, std::string learned_id, bool for_turn)
    : file_(file), table_(file, std::string("sources_3_of_").append(std::to_string(harness::harnesses().size()))),
      key_(key), learned_id_(std::move(learned_id)), for_turn_(for_turn), started_(std::chrono::system_clock::now()) {}

/// Files are stamped after the run has started, so a later time may be that of a change that is still going on.
bool SourceCache::was_settled(const os::FileStamp& stamp) const {
  return std::chrono::nanoseconds(stamp.changed_ns) < started_.time_since_epoch() && os::is_settled(stamp, started_);
}

std::string SourceCache::key_of(const FoundFile& file) const {
  return key_.hex("path " + learned_id_ + file.path).substr(0, 32);
}

CachedSource SourceCache::read(json::Json json, const FoundFile& file) const {
  CachedSource cached{.is_provisional = json["provisional_stamp"].is_string()};
  cached.fresh = json[for_turn_ && cached.is_provisional ? "provisional_stamp" : "stamp"].string() == file.stamp.text();
  model::Evidence evidence;
  visit_members(cached, evidence, [json](std::string_view name, auto& value) { json[name].read(value); });
  // A file that was written to and has not grown has been rewritten.
  if (const json::Json start = json["start"];
      start && (file.stamp.size > start["size"].count() || start["modified"].integer() == file.stamp.modified_ns)) {
    cached.samples = start["samples"].string();
    cached.link = start["link"].string();
  }
  cached.evidence = PackedEvidence(evidence);
  return cached;
}

void SourceCache::remember(const FoundFile& file, const CachedSource& cached, redact::Redactor& redactor) {
  const model::Evidence evidence = cached.evidence.unpacked();
  if (holds_secret(evidence, redactor)) {
    return;
  }
  json::Writer json;
  json.object([&] {
    json.field(cached.is_provisional ? "provisional_stamp" : "stamp", was_settled(file.stamp) ? file.stamp.text() : "");
    if (!cached.samples.empty()) {
      json.key("start").object([&] {
        json.field("samples", cached.samples).field("link", cached.link);
        json.field("size", file.stamp.size).field("modified", file.stamp.modified_ns);
      });
    }
    visit_members(cached, evidence, [&]<typename Value>(std::string_view name, const Value& value) {
      if (value != Value()) { // Half of the members are empty, and a missing one reads so.
        json.field(name, value);
      }
    });
  });
  const std::scoped_lock guard(mutex_);
  rows_.emplace_back(key_of(file), json.text());
  if (rows_.size() >= rows_a_write) {
    save();
  }
}

std::vector<harness::SourceItem> SourceCache::threads_in(const FoundFile& database) {
  os::FileStamp log = os::FileStamp::at(fs::path(database.path + "-wal"));
  log = log.size == 0 ? os::FileStamp() : log; // A reader leaves an empty one behind.
  log.changed_ns = log.modified_ns;            // SQLite sets its owner again whenever root opens it.
  Listing listing{key_of({database.path + "/"}), database.stamp.text() + " " + log.text()};
  json::Parser parser;
  const std::string row = table_.get({listing.key}).front();
  const json::Json cached = parser.parse(row);
  listing.is_cached = cached["stamps"].string() == listing.stamps;
  if (listing.is_cached) {
    for (const json::Json thread : cached["threads"].each()) {
      listing.threads.push_back({database.path + "/" + std::string(thread["id"].string()),
                                 {.inode = thread["token"].count(),
                                  .size = thread["size"].count(),
                                  .modified_ns = thread["modified"].integer().value_or(0)}});
    }
  } else {
    listing.threads = database.source->list(database.path, database.stamp);
    os::log_step("threads listed in a database", listing.threads.size());
  }
  if (was_settled(database.stamp) && was_settled(log)) {
    listings_.push_back(listing);
  }
  return std::move(listing.threads);
}

void SourceCache::remember_listings(const std::function<redact::Redactor&()>& redactor) {
  const auto id_of = [](const harness::SourceItem& thread) { return std::string(os::name_of(thread.locator)); };
  for (const Listing& listing : listings_) {
    if ((listing.is_cached && !was_removed_) || std::ranges::any_of(listing.threads, [&](const auto& thread) {
          return redactor().finds_secret(id_of(thread));
        })) {
      continue;
    }
    json::Writer json;
    json.object([&] {
      json.field("stamps", listing.stamps)
          .key("threads")
          .objects(listing.threads, [&](const harness::SourceItem& thread) {
            json.field("id", id_of(thread)).field("token", thread.change_token.inode);
            json.field("size", thread.change_token.size).field("modified", thread.change_token.modified_ns);
          });
    });
    rows_.emplace_back(listing.key, json.text());
  }
}

void SourceCache::save() {
  table_.put(rows_);
  rows_.clear();
}

} // namespace annals::ingesting
