#include "corpus/gists.hpp"

#include <mutex>

namespace annals::corpus {
namespace {

using transcript::Gist;

std::string table() {
  return "gists_" + std::to_string(Gist::version);
}

} // namespace

std::optional<Gist> noted_gist(const store::Store& store, const io::File& record) {
  if (io::FileStamp::at(record.path()) != record.stamp()) { // A later state, that is not published yet.
    return std::nullopt;
  }
  const std::optional<std::string> note = store.catalog().notes(table(), {record.path()}).front();
  return note ? std::optional(Gist::from_json(*note)) : std::nullopt;
}

store::Note note_of(const Gist& gist) {
  return {table(), gist.to_json()};
}

std::vector<Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers) {
  std::vector<Gist> gists(shelf.threads.size());
  std::vector<std::size_t> missing = indices;
  if (shelf.store) {
    std::vector<fs::path> records;
    records.reserve(indices.size());
    for (const std::size_t index : indices) {
      records.push_back(shelf.threads[index].target.path);
    }
    const std::vector<std::optional<std::string>> notes = shelf.store->catalog().notes(table(), records);
    missing.clear();
    for (std::size_t at = 0; at < indices.size(); ++at) {
      if (const std::optional<std::string>& note = notes[at]) {
        gists[indices[at]] = Gist::from_json(*note);
      } else {
        missing.push_back(indices[at]);
      }
    }
  }
  std::mutex mutex;
  std::vector<store::NotedRecord> fresh;
  for_each_thread(shelf, missing, workers, [&](std::size_t index, unsigned) {
    const Target& target = shelf.threads[index].target;
    io::File file = io::File::open(target.path);
    const io::FileStamp stamp = file.stamp();
    const Transcript transcript(std::move(file), target.is_record);
    gists[index] = Gist::of(transcript.text());
    transcript.throw_if_damaged();
    if (target.is_record) {
      const std::scoped_lock guard(mutex);
      fresh.push_back({target.path, stamp, note_of(gists[index])});
    }
  });
  if (shelf.store && !fresh.empty()) {
    shelf.store->unless_busy([&] { shelf.store->catalog().put(fresh); });
  }
  return gists;
}

} // namespace annals::corpus
