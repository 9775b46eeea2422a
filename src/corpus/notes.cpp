#include "corpus/notes.hpp"

#include "io/workers.hpp"
#include "transcript/work/ledger_maker.hpp"

#include <mutex>

namespace annals::corpus {
namespace {

using transcript::Gist;
using transcript::Ledger;

/// The notes that one worker reads from the catalog at a time.
constexpr std::size_t batch_size = 128;

std::string gist_table() {
  return "gists_" + std::to_string(Gist::version);
}

std::string ledger_table(LedgerDetail detail) {
  return std::string(detail == LedgerDetail::summary ? "summaries_" : "ledgers_")
      .append(std::to_string(Ledger::version));
}

} // namespace

std::optional<Gist> noted_gist(const store::Store& store, const io::File& record) {
  std::optional<Gist> gist;
  store.catalog().visit_notes(gist_table(), {{record.path().filename(), record.stamp()}},
                              [&](std::size_t, std::string_view note) { gist = Gist::from_json(note); });
  return gist;
}

store::Note note_of(const Gist& gist) {
  return {gist_table(), gist.to_json()};
}

std::vector<store::Note> notes_of(const Ledger& ledger) {
  return {{ledger_table(LedgerDetail::all), ledger.packed()},
          {ledger_table(LedgerDetail::summary), ledger.summary().packed()}};
}

void visit_notes(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers, const std::string& table,
                 const std::function<std::string(io::ByteSource&)>& derive, const NoteVisitor& visit) {
  std::vector<char> found(indices.size());
  const std::size_t batches = shelf.store ? (indices.size() + batch_size - 1) / batch_size : 0;
  io::run_in_parallel(batches, io::worker_count(workers), [&](std::size_t batch, unsigned) {
    const std::size_t first = batch * batch_size;
    std::vector<store::RecordState> records;
    for (std::size_t at = first; at < std::min(first + batch_size, indices.size()); ++at) {
      const Thread& thread = shelf.threads[indices[at]];
      records.push_back({thread.target.path.filename(), thread.stamp});
    }
    shelf.store->catalog().visit_notes(table, records, [&](std::size_t at, std::string_view note) {
      visit(indices[first + at], note);
      found[first + at] = 1;
    });
  });
  std::vector<std::size_t> missing;
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (found[at] == 0) {
      missing.push_back(indices[at]);
    }
  }
  std::mutex mutex;
  std::vector<store::NotedRecord> fresh;
  for_each_thread(shelf, missing, workers, [&](std::size_t index, unsigned) {
    const Target& target = shelf.threads[index].target;
    io::File file = io::File::open(target.path);
    const io::FileStamp stamp = file.stamp();
    const Transcript transcript(std::move(file), target.is_record);
    std::string note = derive(transcript.text());
    visit(index, note);
    transcript.throw_if_damaged();
    if (target.is_record) {
      const std::scoped_lock guard(mutex);
      fresh.push_back({target.path, stamp, {table, std::move(note)}});
    }
  });
  if (shelf.store && !fresh.empty()) {
    shelf.store->unless_busy([&] { shelf.store->catalog().put(fresh); });
  }
}

std::vector<Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers) {
  std::vector<Gist> gists(shelf.threads.size());
  visit_notes(
      shelf, indices, workers, gist_table(), [](io::ByteSource& text) { return Gist::of(text).to_json(); },
      [&](std::size_t index, std::string_view note) { gists[index] = Gist::from_json(note); });
  return gists;
}

void read_ledgers(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers, LedgerDetail detail,
                  std::vector<Ledger>& ledgers) {
  const auto derive = [detail](io::ByteSource& text) {
    transcript::LedgerMaker maker;
    maker.add_all(text);
    return detail == LedgerDetail::summary ? maker.ledger().summary().packed() : maker.ledger().packed();
  };
  visit_notes(shelf, indices, workers, ledger_table(detail), derive, [&](std::size_t index, std::string_view note) {
    ledgers[index] = Ledger::unpacked(note, detail == LedgerDetail::all);
  });
}

} // namespace annals::corpus
