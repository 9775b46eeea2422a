#include "corpus/notes.hpp"

#include "transcript/work/ledger_maker.hpp"

#include <mutex>

namespace annals::corpus {
namespace {

using transcript::Gist;

std::string gist_table() {
  return "gists_" + std::to_string(Gist::version);
}

std::string ledger_table() {
  return "ledgers_" + std::to_string(transcript::Ledger::version);
}

} // namespace

std::optional<Gist> noted_gist(const store::Store& store, const io::File& record) {
  if (io::FileStamp::at(record.path()) != record.stamp()) { // A later state, that is not published yet.
    return std::nullopt;
  }
  const std::optional<std::string> note = store.catalog().notes(gist_table(), {record.path()}).front();
  return note ? std::optional(Gist::from_json(*note)) : std::nullopt;
}

store::Note note_of(const Gist& gist) {
  return {gist_table(), gist.to_json()};
}

store::Note note_of(const transcript::Ledger& ledger) {
  return {ledger_table(), ledger.packed()};
}

std::vector<std::string> notes_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers,
                                  const std::string& table, const std::function<std::string(io::ByteSource&)>& derive) {
  std::vector<fs::path> paths;
  paths.reserve(indices.size());
  for (const std::size_t index : indices) {
    paths.push_back(shelf.threads[index].target.path);
  }
  std::vector<std::optional<std::string>> kept =
      shelf.store ? shelf.store->catalog().notes(table, paths) : decltype(kept)(indices.size());
  std::vector<std::string> notes(shelf.threads.size());
  std::vector<std::size_t> missing;
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (std::optional<std::string>& note = kept[at]) {
      notes[indices[at]] = std::move(*note);
    } else {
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
    notes[index] = derive(transcript.text());
    transcript.throw_if_damaged();
    if (target.is_record) {
      const std::scoped_lock guard(mutex);
      fresh.push_back({target.path, stamp, {table, notes[index]}});
    }
  });
  if (shelf.store && !fresh.empty()) {
    shelf.store->unless_busy([&] { shelf.store->catalog().put(fresh); });
  }
  return notes;
}

std::vector<Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers) {
  const std::vector<std::string> notes =
      notes_of(shelf, indices, workers, gist_table(), [](io::ByteSource& text) { return Gist::of(text).to_json(); });
  std::vector<Gist> gists(notes.size());
  for (const std::size_t index : indices) {
    gists[index] = Gist::from_json(notes[index]);
  }
  return gists;
}

std::vector<std::string> packed_ledgers_of(Shelf& shelf, unsigned workers) {
  return notes_of(shelf, indices_below(shelf.threads.size()), workers, ledger_table(), transcript::LedgerMaker::packed);
}

} // namespace annals::corpus
