#include "index/derivers.hpp"

#include "index/usage_scanner.hpp"
#include "os/log.hpp"
#include "os/workers.hpp"

#include <mutex>

namespace annals::index {
namespace {

/// The rows that one worker reads from the catalog at a time.
constexpr std::size_t batch_size = 128;

model::Usage usage_of(const store::Transcript& transcript) {
  UsageScanner scanner(transcript.harness());
  scanner.add_all(transcript.text());
  return std::move(scanner.usage());
}

std::string derive_stream_index(const store::Transcript& transcript) {
  return StreamIndex::of(transcript.text(), transcript.harness()).to_json();
}

std::string derive_usage(const store::Transcript& transcript) {
  return usage_of(transcript).packed();
}

std::string derive_usage_summary(const store::Transcript& transcript) {
  return usage_of(transcript).summary().packed();
}

} // namespace

constexpr Deriver stream_index_rows{"stream_index", 2, derive_stream_index};
constexpr Deriver usage_rows{"usage", 3, derive_usage};
constexpr Deriver usage_summary_rows{"usage_summary", 3, derive_usage_summary};

void visit_rows(const Deriver& deriver, store::TranscriptSet& set, const std::vector<std::size_t>& indices,
                unsigned workers, const std::function<void(std::size_t, std::string_view)>& visit,
                const OnProgress& on_progress) {
  std::vector<char> found(indices.size());
  const std::size_t batches = set.store ? (indices.size() + batch_size - 1) / batch_size : 0;
  os::run_in_parallel(batches, os::worker_count(workers), [&](std::size_t batch, unsigned) {
    const std::size_t first = batch * batch_size;
    std::vector<store::RecordState> records;
    for (std::size_t at = first; at < std::min(first + batch_size, indices.size()); ++at) {
      const store::TranscriptInfo& info = set.transcripts[indices[at]];
      records.push_back({info.target.path.filename(), info.stamp, info.content});
    }
    set.store->catalog().visit_rows(deriver.table(), records, [&](std::size_t at, std::string_view row) {
      visit(indices[first + at], row);
      found[first + at] = 1;
    });
  });

  std::vector<std::size_t> missing;
  std::uint64_t missing_bytes = 0;
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (found[at] == 0) {
      missing.push_back(indices[at]);
      missing_bytes += set.transcripts[indices[at]].stamp.size;
    }
  }
  os::log_step("transcripts to derive a row from", missing.size());
  std::mutex mutex;
  std::vector<store::RecordRows> fresh;
  std::uint64_t done_bytes = 0;
  store::for_each_transcript(set, missing, workers, [&](std::size_t index, unsigned) {
    const store::Transcript transcript(set.transcripts[index].target);
    const store::Record* record = transcript.record() != nullptr ? &transcript.record()->record() : nullptr;
    const store::RecordState state = record != nullptr ? record->state() : store::RecordState();
    std::string row = deriver.derive(transcript);
    visit(index, row);
    transcript.throw_if_damaged();
    if (record != nullptr) {
      const std::scoped_lock guard(mutex);
      fresh.push_back({state, {{deriver.table(), std::move(row)}}});
      done_bytes += set.transcripts[index].stamp.size;
      if (on_progress) {
        on_progress(done_bytes, missing_bytes);
      }
    }
  });
  if (set.store && !fresh.empty()) {
    set.store->unless_busy([&] { set.store->catalog().put(std::move(fresh)); });
  }
}

std::vector<StreamIndex> stream_indexes_of(store::TranscriptSet& set, const std::vector<std::size_t>& indices,
                                           unsigned workers) {
  std::vector<StreamIndex> all(set.transcripts.size());
  visit_rows(stream_index_rows, set, indices, workers,
             [&](std::size_t index, std::string_view row) { all[index] = StreamIndex::from_json(row); });
  return all;
}

void read_usages(store::TranscriptSet& set, const std::vector<std::size_t>& indices, unsigned workers,
                 UsageDetail detail, std::vector<model::Usage>& usages) {
  visit_rows(detail == UsageDetail::summary ? usage_summary_rows : usage_rows, set, indices, workers,
             [&](std::size_t index, std::string_view row) {
               usages[index] = model::Usage::unpacked(row, detail == UsageDetail::all);
             });
}

} // namespace annals::index
