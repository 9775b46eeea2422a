#include "stream/task/probe.hpp"

#include "io/text.hpp"
#include "io/workers.hpp"
#include "transcript/gist.hpp"
#include "transcript/tasks/refs.hpp"

namespace annals::stream {

std::string needle_for(std::string_view ref) {
  const std::string display = transcript::display_id_of(ref);
  std::string longest;
  std::string run;
  for (const char c : display) {
    run.resize(io::is_word_or_dash(c) ? run.size() + 1 : 0, c);
    longest = run.size() > longest.size() ? run : longest;
  }
  return longest;
}

std::vector<std::size_t> probe_files(corpus::Shelf& shelf, const std::set<std::string>& needles, unsigned workers) {
  std::vector<io::Keyword> keywords;
  keywords.reserve(needles.size());
  for (const std::string& needle : needles) {
    keywords.push_back({needle.empty() ? "\"" : needle, true});
  }
  const io::KeywordSet ids(std::move(keywords));
  struct Probes {
    std::optional<io::Probe> id;
    std::optional<transcript::TaskMarkerProbe> marker;
  };
  std::vector<Probes> probes(io::worker_count(workers));
  std::vector<std::size_t> files = corpus::indices_below(shelf.threads.size());
  std::vector<char> hit(files.size());
  corpus::for_each_thread(shelf, files, workers, [&](std::size_t index, unsigned worker) {
    auto& [id, marker] = probes[worker];
    const corpus::Transcript file(shelf.threads[index].target);
    // One literal is searched faster than several, and few files get past it.
    hit[index] = static_cast<char>((id ? *id : id.emplace(ids)).finds(file.text()) &&
                                   (marker ? *marker : marker.emplace()).finds(file.text()));
  });
  std::erase_if(files, [&](std::size_t index) { return hit[index] == 0; });
  return files;
}

} // namespace annals::stream
