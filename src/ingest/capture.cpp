#include "ingest/capture.hpp"

#include "harness/evidence.hpp"
#include "index/row_builder.hpp"
#include "ingest/fitted_text.hpp"
#include "ingest/grown_files.hpp"
#include "ingest/identify.hpp"
#include "store/key.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace annals::ingesting {
namespace {

IngestReport::Skipped not_ours(const Placement& placement, const NoteEntries& owners, const std::string& session_id) {
  IngestReport::Skipped skipped{
      .reason = "owned-elsewhere", .session_id = session_id, .claimable = placement.claimable};
  std::ranges::copy(std::views::values(owners), std::back_inserter(skipped.repositories));
  std::ranges::sort(skipped.repositories);
  const std::string names = fmt::format("{}", fmt::join(skipped.repositories, " and "));
  if (placement.verdict == Placement::Verdict::ambiguous) {
    skipped.reason = "ambiguous-owner";
    skipped.detail = fmt::format("{} ran in {}", placement.via == Via::session_cwd ? "its session" : "it", names);
  } else if (const std::string& owner = owners.begin()->first; store::is_store_key(owner)) {
    skipped.root_commit = store::root_commit_of(owner);
    skipped.stored_elsewhere = placement.via == Via::store;
    skipped.detail = (skipped.stored_elsewhere ? "its session is in the store of " : "it belongs to ") + names;
  } else {
    skipped.detail = fmt::format("it ran in {}, which is empty, shallow or unreadable", names);
  }
  return skipped;
}

} // namespace

void ThreadCapture::capture(std::vector<SourceFile*> files) {
  // Of a thread's several files, each is compared with what the one before has just written.
  is_turn_ = run_.is_turn && files.size() == 1;
  if (files.size() > 1) {
    // Every copy is evidence of the owner, so all are read before one is stored. The longest goes first, since it may
    // contain the others.
    std::erase_if(files, [&](SourceFile* file) {
      fail_on_error(*file, run_.pool, [&] { read_all_evidence(*file); });
      return !file->is_pending() || !keeps_identity(*file);
    });
    std::ranges::stable_sort(files, std::greater(), [](const SourceFile* file) { return file->stamp.size; });
    // Documents go before that, by name, since a JSONL file or a later document may continue one.
    std::ranges::stable_sort(files, {}, [](const SourceFile* file) {
      const bool is_document = file->path.ends_with(".json");
      return std::pair(!is_document, is_document ? fs::path(file->path).filename() : fs::path());
    });
  }
  for (SourceFile* file : files) {
    fail_on_error(*file, run_.pool, [&] { take(*file); });
    if (files.size() > 1) {
      file->cached.record_via.clear();
    }
  }
}

void ThreadCapture::read_all_evidence(SourceFile& file) {
  if (!file.complete) {
    file.evidence = PackedEvidence(harness::evidence_in(*file.open(), os::to_the_end, worker_.parser()));
    file.complete = true;
  }
}

bool ThreadCapture::keeps_identity(SourceFile& file) const {
  const model::Identity assumed = file.identity;
  identify(file, context_.thread_sessions, worker_);
  return file.is_pending() && file.identity.session_id == assumed.session_id &&
         file.identity.agent_id == assumed.agent_id;
}

void ThreadCapture::take(SourceFile& file) {
  // If the file's first lines place it in the destination, it is stored at once, so that it is read only once. Any
  // other verdict needs the whole file.
  if (!file.complete && skip_if_not_ours(file)) {
    file.result = {};
    read_all_evidence(file);
    if (!keeps_identity(file)) {
      return;
    }
  }
  if (skip_if_not_ours(file)) {
    return;
  }
  if (is_known_to_be_stored(file)) {
    set_captured(file, {.record_id = file.cached.record_id});
    return;
  }
  try {
    while (!store(file)) { // Repeats at most once, unless the file names more checkouts while it is read.
    }
  } catch (const Error& error) {
    if (failure_reason(error) == "unreadable" || failure_reason(error) == "line-too-long") {
      throw;
    }
    // The unread part still counts as evidence, for this file's owner and for the session's.
    read_all_evidence(file);
    if (keeps_identity(file) && !skip_if_not_ours(file)) {
      throw;
    }
  }
}

bool ThreadCapture::skip_if_not_ours(SourceFile& file) {
  using Verdict = Placement::Verdict;
  const std::string& session_id = file.identity.session_id;
  const SessionClaims& session = context_.claims();
  const Claims claims = session.for_file(file);
  const Placement placement = place(claims, run_.destination.key());
  if (file.complete) {
    remember_ambiguity(claims, session, file);
  }
  if (run_.stored.session(session_id).forgotten) {
    file.result = IngestReport::Skipped{
        .reason = "forgotten", .detail = "its session was removed for good", .session_id = session_id};
  } else if (const std::string key =
                 placement.verdict == Verdict::ours && !claims.claimed ? forgotten_in(session_id) : "";
             !key.empty()) {
    file.result = IngestReport::Skipped{
        .reason = "forgotten",
        .detail = fmt::format(
            "its session was removed for good from the related store {}; --claim {} stores it here all the same", key,
            session_id),
        .session_id = session_id};
  } else if (placement.verdict == Verdict::ours) {
    provenance_ = {std::string(name_of(placement.via)),
                   placement.via == Via::adopted ? session.adopted_project().value_or("") : ""};
    other_checkouts_ = session.other_checkouts();
  } else if (placement.verdict == Verdict::orphan) {
    file.result = session.as_orphan();
  } else {
    file.result
        .emplace<IngestReport::Skipped>(
            not_ours(placement, shown(session.names_of(placement.owners, file)), session_id))
        .began_here = leading_votes(claims).first == run_.destination.key();
  }
  return !file.is_pending();
}

/// The key of a related store that has forgotten the session, or "". A store that two projects or two branches once
/// shared has the markers of both.
std::string ThreadCapture::forgotten_in(const std::string& session_id) const {
  for (const std::string& key : run_.related_stores) {
    if (std::error_code ignored; fs::exists(store::forgotten_marker(run_.home.folder() / key, session_id), ignored) &&
                                 run_.stored.session(session_id).records.empty()) {
      return key;
    }
  }
  return "";
}

NoteEntries ThreadCapture::shown(NoteEntries owners) {
  for (auto& [owner, name] : owners) {
    name = worker_.shown(name);
  }
  return owners;
}

/// The ambiguity is saved even if the session is stored, since the session may later be forgotten there.
void ThreadCapture::remember_ambiguity(const Claims& claims, const SessionClaims& session, const SourceFile& file) {
  const Votes& votes = leading_votes(claims);
  if (votes.owners.size() > 1) {
    NoteEntries owners;
    for (const auto& [owner, name] : shown(session.names_of(votes.owners, file))) {
      owners.emplace(worker_.shown(owner), name);
    }
    run_.ambiguities.add(file.identity.session_id, &votes == &claims.file ? file.identity.agent_id : "", owners);
  }
}

bool ThreadCapture::is_known_to_be_stored(const SourceFile& file) const {
  if (!run_.stored.session(file.identity.session_id).covers(file.cached) ||
      file.cached.name_digest != digest_of(given_name(file))) {
    return false;
  }
  const auto sidecar =
      context_.sidecars.empty() ? context_.sidecars.end() : context_.sidecars.find(file.location().sidecar);
  return sidecar == context_.sidecars.end() || sidecar->second;
}

/// Also adds the file's own checkouts to the session's.
const SessionRules* ThreadCapture::rules_for(const SourceFile& file) {
  other_checkouts_.merge(run_.resolver.other_checkouts(file.whole_evidence()));
  // A growing file most likely still names the checkouts that the cache has for it.
  model::Names tops = file.complete ? model::Names() : run_.resolver.other_checkouts(file.cached.evidence.unpacked());
  tops.insert(other_checkouts_.begin(), other_checkouts_.end());
  return run_.visited_rules.of(tops);
}

bool ThreadCapture::store(SourceFile& file) {
  const SessionRules* rules = rules_for(file);
  const harness::Location location = file.location();
  const store::RecordInfo subject = first_record_under(rules,
                                                       {.kind = "transcript",
                                                        .harness = file.evidence.harness(),
                                                        .session_id = file.identity.session_id,
                                                        .agent_id = file.identity.agent_id},
                                                       location.relative_path, worker_);
  const auto stored = run_.stored.of(subject.session_id);
  auto& records = records_.try_emplace(subject.id, stored->of(subject.id)).first->second;
  const harness::SharedText opened = file.open();
  const auto bytes = fitted_text(opened, subject.harness, records.all);
  const hash::Hmac& key = run_.destination.tag_key();
  const std::optional<store::Turn> turn =
      is_turn_ && bytes == opened ? std::optional(store::Turn{trusted_start(file, *bytes, key)}) : std::nullopt;
  redact::Redactor& redactor = redactor_for(rules, worker_);
  index::RowBuilder rows(run_.writer.store(), subject.harness, redactor);
  store::RecordBuilder builder(run_.destination, run_.writer, redactor, subject, records, *bytes, &rows, turn);

  model::Evidence evidence;
  if (const store::RecordInfo* base = builder.base()) {
    const bool is_cached = file.cached.record_digest == base->source_digest && file.cached.bytes == base->source_bytes;
    evidence = is_cached ? file.cached.evidence.unpacked()
                         : harness::evidence_in(*bytes, builder.source_bytes(), worker_.parser());
  }
  const std::size_t held_back = builder.read(
      evidence, [&](std::string_view block) { run_.count_bytes(block.size(), file.bytes_to_count); },
      [&] { return run_.pool.has_idle_worker(); });
  const PackedEvidence earlier = std::exchange(file.evidence, PackedEvidence(evidence));
  file.complete = true;
  if ((file.evidence != earlier && !keeps_identity(file)) || skip_if_not_ours(file)) {
    return true;
  }
  if (rules_for(file) != rules) {
    return false;
  }
  describe(location, file, builder.outline());
  const model::Outline name = given_name(file);
  builder.outline().offer_title(name.title_source, name.title);
  std::string samples = builder.is_large() ? samples_of(file, *bytes, builder.source_bytes(), key) : "";
  const store::Outcome outcome = builder.commit(provenance_);
  run_.add_outcome(subject.session_id, outcome);
  file.cached = {.record_id = outcome.record_id,
                 .record_digest = outcome.source_digest,
                 .record_via = outcome.via,
                 .name_digest = digest_of(name),
                 .bytes = builder.source_bytes(),
                 .held_back_bytes = held_back,
                 .samples = outcome.link.empty() ? "" : std::move(samples),
                 .link = outcome.link,
                 .is_provisional = outcome.is_provisional};
  set_captured(file, outcome);
  return true;
}

model::Outline ThreadCapture::given_name(const SourceFile& file) const {
  return file.is_main() ? run_.given_names.of(file.layout(), file.path, file.identity.session_id) : model::Outline();
}

/// It is keyed, since the title is not redacted yet.
std::uint64_t ThreadCapture::digest_of(const model::Outline& name) const {
  return name.title.empty() ? 0 : hash::id_hash(run_.destination.tag_key().digest(name.title)) >> 1U;
}

void ThreadCapture::describe(const harness::Location& location, const SourceFile& file, model::Outline& outline) {
  outline.lineage.insert(location.lineage.begin(), location.lineage.end());
  if (context_.sidecars.contains(location.sidecar)) { // An unreadable sidecar is reported as an attachment.
    harness::harness_named(file.evidence.harness())->read_sidecar(location.sidecar, worker_.parser(), outline);
  }
}

void ThreadCapture::set_captured(SourceFile& file, const store::Outcome& outcome) {
  run_.requests.mark_stored(file.identity.session_id);
  run_.add_checkouts(file.identity.session_id, other_checkouts_);
  file.result = IngestReport::Captured{.record_id = outcome.record_id,
                                       .status = outcome.status_name(),
                                       .wrote = outcome.has_written() && !run_.options.dry_run,
                                       .via = provenance_.via,
                                       .adopted_project = provenance_.adopted_project,
                                       .redactions = outcome.redactions,
                                       .damaged_lines = outcome.damaged_lines,
                                       .held_back_bytes = file.cached.held_back_bytes};
}

} // namespace annals::ingesting
