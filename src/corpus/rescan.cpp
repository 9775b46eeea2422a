#include "corpus/rescan.hpp"

#include "corpus/subject.hpp"
#include "redact/mask.hpp"

namespace annals::corpus {
namespace {

/// A title is cut short, perhaps inside a value that no rule knew then, so it is made again from the body if it can be.
store::Labels labels_again(const store::RecordInfo& info, const transcript::Outline& outline,
                           redact::Redactor& redactor, Rescan& result) {
  store::RecordInfo fresh;
  for (const auto& [name, text] : info.labels.all()) {
    fresh.labels.set(name, redactor.text(text));
    if (fresh.labels[name] != text && result.found.empty()) {
      result.found["metadata"].count = 1;
    }
  }
  if (!result.found.empty() && static_cast<std::uint64_t>(outline.title_source) == info.title_rank) {
    describe(fresh, {.title = outline.title, .title_source = outline.title_source}, redactor);
  }
  return fresh.labels;
}

} // namespace

Rescan rescan(store::RecordBody& body, redact::Redactor& redactor,
              const std::function<void(std::uint64_t, bool, const redact::Redacted&)>& on_block) {
  const store::RecordInfo& info = body.info();
  Rescan result;
  transcript::Outline outline;
  const transcript::Identity identity{info.session_id, info.agent_id};
  std::uint64_t offset = 0;
  bool changed = false;
  redact::Listener listener;
  listener.on_mask = [&](const redact::Mask& mask) {
    Rescan::Found& found = store::entry_for(result.found, mask.kind);
    found.first_line = found.count++ == 0 ? mask.line : found.first_line;
    result.masked_bytes += mask.bytes;
    changed = true;
    if (!mask.tag.empty()) {
      ++store::entry_for(store::entry_for(result.masks, mask.kind), mask.tag);
    }
  };
  listener.on_block = [&](std::string_view bytes, const redact::Redacted& redacted) {
    if (on_block) {
      on_block(offset, std::exchange(changed, false), redacted);
    }
    offset += bytes.size();
  };
  if (const auto* harness = transcript::harness_named(info.harness); harness != nullptr && info.is_transcript()) {
    listener.on_entry = [&, harness](io::Json entry) { harness->outline(entry, identity, outline); };
  }
  io::LineBlocks blocks(body);
  redactor.stream(blocks, stored_input(info), listener);
  result.labels = labels_again(info, outline, redactor, result);
  return result;
}

} // namespace annals::corpus
