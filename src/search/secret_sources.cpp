#include "search/secret_sources.hpp"

#include "corpus/store_rules.hpp"
#include "corpus/target.hpp"
#include "ingest/source_places.hpp"
#include "io/text.hpp"

namespace annals::search {

SecretSources find_secret_sources(const StoreChoice& store, const std::vector<MaskedValue>& values, unsigned workers,
                                  const corpus::OnProgress& on_progress) {
  corpus::StoreRules rules(store);
  SecretSources found{.notices = rules.notices()};
  for (const MaskedValue& value : values) {
    found.files[value.tag];
  }
  if (values.empty()) {
    return found;
  }
  IngestReport walk;
  recovery::Discovery files =
      recovery::discover(recovery::source_places(rules.home(), corpus::chosen_store(store).folder().filename()),
                         rules.home().folder(), walk);
  for (const IngestReport::Failed& failure : walk.failed) {
    found.notices.push_back(io::about(failure.path, failure.error));
  }
  const std::size_t transcripts = files.transcripts.size();
  files.transcripts.insert(files.transcripts.end(), files.attachments.begin(), files.attachments.end());
  std::vector<std::uint64_t> bytes(files.transcripts.size());
  std::ranges::transform(files.transcripts, bytes.begin(),
                         [](const recovery::FoundFile& file) { return file.stamp.size; });
  rules.learned().values().freeze();
  corpus::Crew crew(rules.rules(), rules.tag_key(), rules.learned().values(), workers);
  std::mutex mutex;
  crew.by_size(bytes, on_progress, [&](std::size_t index, corpus::Worker& worker) {
    const std::string& path = files.transcripts[index].path;
    const redact::Listener listener{.on_mask =
                                        [&](const redact::Mask& mask) {
                                          if (const auto holders = found.files.find(mask.tag);
                                              holders != found.files.end()) {
                                            const std::scoped_lock guard(mutex);
                                            holders->second.insert(path);
                                          }
                                        },
                                    .on_block = [](std::string_view, const redact::Redacted&) {}};
    try {
      crew.with_enough_memory([&] {
        const auto source = io::transcript_source(io::File::open(path));
        io::LineBlocks blocks(*source);
        worker.redactor().stream(blocks, index < transcripts ? redact::Input::finished : redact::Input::document,
                                 listener);
      });
    } catch (const Error& error) {
      const std::scoped_lock guard(mutex);
      found.notices.push_back(io::about(path, error.what()));
    }
  });
  std::ranges::sort(found.notices);
  return found;
}

} // namespace annals::search
