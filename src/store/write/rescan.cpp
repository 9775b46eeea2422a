#include "store/write/rescan.hpp"

#include "store/write/subject.hpp"

#include <algorithm>
#include <utility>

namespace annals::store {
namespace {

/// Larger than a usual frame.
constexpr std::size_t rescan_block_bytes = std::size_t{3} << 19;

/// Reads a body so that a block is usually one frame, which need not be compressed again if nothing in it changes.
class FrameReader {
public:
  explicit FrameReader(RecordBody& body) : body_(body) {
    for (const Frame& frame : body.record().frames()) {
      bounds_.push_back(bounds_.back() + frame.bytes);
    }
  }

  std::size_t read(char* out, std::size_t size) {
    const auto end = std::ranges::upper_bound(bounds_, read_);
    const std::size_t count =
        end == bounds_.end() ? 0 : body_.read_at(read_, out, std::min<std::uint64_t>(size, *end - read_));
    read_ += count;
    return count;
  }

  /// Advances past a block of this size. Returns the frame's index if the block is exactly one frame.
  std::optional<std::size_t> pass(std::size_t size) {
    const std::uint64_t begin = std::exchange(passed_, passed_ + size);
    const auto end = std::ranges::upper_bound(bounds_, begin);
    const bool whole = end != bounds_.end() && *end == passed_ && *(end - 1) == begin;
    return whole ? std::optional(static_cast<std::size_t>(end - bounds_.begin()) - 1) : std::nullopt;
  }

private:
  RecordBody& body_;
  std::vector<std::uint64_t> bounds_{0};
  std::uint64_t read_ = 0;
  std::uint64_t passed_ = 0;
};

} // namespace

void Rescan::add(const redact::Mask& mask) {
  Found& of_kind = entry_for(found, mask.kind);
  of_kind.first_line = of_kind.count++ == 0 ? mask.line : of_kind.first_line;
  masked_bytes += mask.bytes;
  if (!mask.tag.empty()) {
    ++entry_for(entry_for(masks, mask.kind), mask.tag);
  }
}

void Rescan::add_labels(const Record& record, const model::Outline& outline, redact::Redactor& redactor) {
  const auto redacted = [&](const Labels& stored) {
    Labels again;
    for (const auto& [name, text] : stored.all()) {
      again.set(name, redactor.text(text));
      if (again[name] != text && found.empty()) {
        found["metadata"].count = 1;
      }
    }
    return again;
  };
  const RecordInfo& info = record.info();
  RecordInfo fresh;
  fresh.labels = redacted(info.labels);
  std::ranges::for_each(record.superseded_labels(), redacted); // A finding has the record written anew, without them.
  // A title is truncated, perhaps inside a value that no rule knew then, so it is rebuilt from the body if possible.
  if (!found.empty() && static_cast<std::uint64_t>(outline.title_source) == info.title_rank) {
    describe(fresh, {.title = outline.title, .title_source = outline.title_source}, redactor);
  } else if (!found.empty()) {
    mend_cut_title(fresh.labels, redactor);
  }
  labels = std::move(fresh.labels);
}

std::map<std::string, std::uint64_t> Rescan::counts() const {
  std::map<std::string, std::uint64_t> by_kind;
  for (const auto& [kind, each] : found) {
    by_kind.emplace(kind, each.count);
  }
  return by_kind;
}

Rescan rescan(RecordBody& body, redact::Redactor& redactor, Draft* draft) {
  const RecordInfo& info = body.info();
  Rescan result;
  model::Outline outline;
  const model::Identity identity{info.session_id, info.agent_id};
  redactor.begin_thread(info.session_id, info.agent_id);
  FrameReader frames(body);
  bool changed = false;
  redact::Listener listener;
  listener.on_mask = [&](const redact::Mask& mask) {
    result.add(mask);
    changed = true;
  };
  listener.on_block = [&](std::string_view bytes, const redact::Redacted& redacted) {
    const std::optional<std::size_t> frame = frames.pass(bytes.size());
    if (draft != nullptr && frame && !changed) {
      draft->copy_frame(body.record(), *frame);
    } else if (draft != nullptr) {
      draft->append(redacted);
    }
    changed = false;
  };
  if (const auto* harness = harness::harness_named(info.harness); harness != nullptr && info.is_transcript()) {
    listener.on_entry = [&, harness](json::Json entry) { harness->format.outline(entry, identity, outline); };
  }
  os::LineBlocks blocks([&](char* out, std::size_t size) { return frames.read(out, size); }, rescan_block_bytes);
  redactor.stream(blocks, stored_input(info), listener);
  result.add_labels(body.record(), outline, redactor);
  return result;
}

void purge_copies(Writer& writer, const Home& home) {
  writer.purge_leftovers();
  os::DerivedTable::remove(home.source_cache());
}

void publish_rescanned(StoredRecord record, MaskCounts masks, Rescan found, Draft& draft, Writer& writer) {
  add_masks(masks, std::move(found.masks));
  record.info.labels = std::move(found.labels);
  std::shared_ptr<DraftFile> file = draft.finish(record.info, masks);
  record.content = draft.content();
  writer.publish(record, std::move(file), true);
}

} // namespace annals::store
