// The pass of a RecordBuilder over its source: hashing, redacting and compressing it into a draft.
#include "store/write/record_builder.hpp"

#include "harness/evidence.hpp"
#include "os/serial_queue.hpp"
#include "store/write/subject.hpp"

#include <utility>

namespace annals::store {
namespace {

/// A second thread does not pay off for less.
constexpr std::uint64_t bytes_before_second_thread = std::uint64_t{2} << 20;
/// A larger block, which only a very long line causes, is not copied for the second thread.
constexpr std::size_t max_copied_block_bytes = std::size_t{2} << 20;

} // namespace

void RecordBuilder::start_over() {
  base_.reset();
  in_place_.reset();
  revision_.reset();
  draft_.reset();
  earlier_lines_.clear();
  masks_.clear();
  new_masks_.clear();
  damaged_lines_ = 0;
}

Draft& RecordBuilder::draft() {
  if (!draft_) {
    draft_ = base_ && in_place_ ? writer_.draft_after(*base_) : writer_.draft(form_);
    if (base_ && !in_place_) {
      draft_->continue_from(*base_);
      masks_ = base_->masks();
    }
    if (observer_ != nullptr) {
      observer_->begin(base_ ? &*base_ : nullptr);
    }
  }
  return *draft_;
}

/// Shares no state with the redactor's listener, so that the second thread may run it.
void RecordBuilder::append_block(std::string_view source, const redact::Redacted& redacted) {
  draft().append(redacted);
  if (earlier_.chain) {
    earlier_.chain->update(source);
  } else if (!is_import() && !revision_) {
    hash_.update(source);
  }
}

redact::Listener RecordBuilder::entry_listener(model::Evidence& evidence) {
  redact::Listener listener;
  listener.on_mask = [this](const redact::Mask& mask) {
    if (!mask.tag.empty()) {
      entry_has_mask_ = true;
      ++entry_for(entry_for(masks_, mask.kind), mask.tag);
      ++entry_for(new_masks_, mask.kind);
    }
  };
  if (observer_ == nullptr) {
    return listener;
  }
  listener.on_damaged_line = [this, &evidence](std::string_view line) {
    thread_local json::Parser parser;
    ++damaged_lines_;
    draft();
    observer_->add_damaged_line();
    harness::gather_from_damaged(line, parser, evidence);
  };
  listener.on_redacted_text = [this](std::string_view lines) {
    draft();
    observer_->add_text(lines);
  };
  listener.on_entry = [this, &evidence,
                       identity = model::Identity{subject_.session_id, subject_.agent_id}](json::Json entry) {
    draft();
    if (harness_ != nullptr) {
      harness_->format.outline(entry, identity, outline_);
    }
    harness::gather(entry, evidence);
  };
  listener.on_redacted_entry = [this](json::Json entry, std::string_view line) {
    observer_->add_entry(entry, line, std::exchange(entry_has_mask_, false));
  };
  return listener;
}

std::size_t RecordBuilder::read(model::Evidence& evidence, const std::function<void(std::string_view)>& on_source,
                                const std::function<bool()>& has_spare_core) {
  if (is_import() && facts_.match && !facts_.replaces_match()) {
    return 0;
  }
  std::optional<os::SerialQueue> queue;
  redact::Listener listener = entry_listener(evidence);
  std::deque<KeptMasks> older = base_ && !revision_ ? std::deque<KeptMasks>() : older_masks();
  listener.on_block = [&, begin = source_bytes_](std::string_view bytes, const redact::Redacted& fresh) {
    if (bytes.empty()) {
      return;
    }
    const std::optional<redact::Redacted> with_older = add_older_masks(older, bytes, fresh);
    const redact::Redacted& redacted = with_older ? *with_older : fresh;
    if (!queue && source_bytes_ - begin > bytes_before_second_thread && has_spare_core && has_spare_core()) {
      queue.emplace();
    }
    on_source(bytes);
    source_bytes_ += revision_ ? 0 : bytes.size();
    if (queue && bytes.size() <= max_copied_block_bytes) {
      queue->add([this, source = std::string(bytes), copy = redacted] { append_block(source, copy); });
    } else {
      if (queue) {
        queue->drain();
      }
      append_block(bytes, redacted);
    }
    if (is_import()) {
      count_masks(bytes);
    }
  };

  if (base_) {
    const RecordInfo& info = base_->info();
    learn_from_stored_part();
    outline_ = {.started_at = info.started_at,
                .ended_at = info.ended_at,
                .title_source = static_cast<model::Outline::TitleSource>(info.title_rank),
                .lineage = std::move(outline_.lineage)};
  }
  os::LineBlocks blocks(revision_ ? *revision_->lines : source_, revision_ ? 0 : source_bytes_);
  const bool may_grow = subject_.is_transcript() && !is_import();
  const std::size_t held =
      redactor_.stream(blocks, may_grow ? redact::Input::transcript : stored_input(subject_), listener, earlier_lines_);
  if (queue) {
    queue->drain();
  }
  const harness::ThreadState* state = harness::as_state(source_);
  return held + (state != nullptr ? state->waiting_bytes() : 0);
}

Comparer RecordBuilder::comparer_for(const RecordInfo& stored) const {
  return {stored_input(subject_), is_import() || !stored.imported_from.empty(), redactor_,
          harness::reader_named(subject_.harness)};
}

} // namespace annals::store
