#include "ingest/discovery.hpp"

#include "harness/database_source.hpp"
#include "ingest/source_cache.hpp"
#include "os/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include <sys/stat.h>

namespace annals::ingesting {
namespace {

/// What the file system and the harnesses say of one path. Paths are looked at in parallel.
struct Sighting {
  std::string path;
  std::string error; ///< Why it could not be looked at or, for a folder, listed.
  mode_t mode = 0;   ///< 0 if it is gone: a harness may clean up at any time.
  os::FileStamp stamp;
  std::vector<std::string> names; ///< In a folder.
  std::optional<std::pair<const harness::Harness*, harness::AttachmentPlace>> attachment;
  const harness::Source* source = nullptr; ///< By its name alone.

  void look() {
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) {
      error = errno == ENOENT ? "" : fmt::format("{}: {}", path, std::generic_category().message(errno));
      return;
    }
    mode = status.st_mode;
    stamp = os::FileStamp::of(status);
    if (!S_ISDIR(mode)) {
      attachment = harness::attachment_at(path);
      source = harness::source_for(path);
      return;
    }
    try {
      names = os::names_in(path);
    } catch (const Error& failure) {
      error = failure.what();
    }
  }
};

class SourceWalker {
public:
  SourceWalker(const fs::path& excluded, unsigned workers, IngestReport& report, SourceCache* cache)
      : excluded_(fs::weakly_canonical(excluded)), workers_(os::worker_count(workers)), report_(report), cache_(cache) {
  }

  void from(const fs::path& source) {
    std::error_code error;
    const bool is_thread = harness::lies_in_database(source);
    const fs::path path = fs::canonical(is_thread ? source.parent_path() : source, error);
    if (is_thread && !error) {
      add_threads(path / source.filename(), {}, nullptr);
      return;
    }
    if (error) {
      std::error_code ignored; // /dev/stdin exists, but has no real path.
      fail(source, fmt::format("{}: {}", source.string(),
                               fs::exists(source, ignored) ? "not a regular file" : error.message()));
      return;
    }
    named_links_.insert(fs::weakly_canonical(fs::absolute(source).parent_path(), error) / source.filename());
    Sighting named{path};
    named.look();
    visit(named, true);
    while (!pending_.empty()) {
      for (Sighting& sighting : look_at_pending()) {
        visit(sighting, false);
      }
    }
  }

  Discovery finish() {
    for (const std::string& link : links_) {
      if (!named_links_.contains(link)) {
        report_.skipped.push_back(
            {.path = link, .reason = "symlink", .detail = "a link is followed only when it is named as a source"});
      }
    }
    for (const fs::path& folder : agent_folders_) {
      if (std::error_code ignored; !entered_.contains(folder) && fs::is_directory(folder, ignored)) {
        report_.notices.push_back(fmt::format(
            "{} holds sub-agents of a session that was named; name it too, to store them", folder.string()));
      }
    }
    Discovery found{.transcripts = sorted_transcripts()};
    found.attachments.reserve(attachments_.size());
    for (auto& [path, attachment] : attachments_) {
      found.attachments.push_back(std::move(attachment));
    }
    return found;
  }

private:
  /// Each once, and without a .zst that adds nothing to its plain twin.
  std::vector<FoundFile> sorted_transcripts() {
    std::vector<FoundFile> files = std::move(transcripts_);
    std::ranges::stable_sort(files, {}, &FoundFile::path);
    files.erase(std::ranges::unique(files, {}, &FoundFile::path).begin(), files.end());
    std::set<std::string> twins;
    for (const FoundFile& file : files) {
      if (const std::string_view plain = harness::without_zst(file.path);
          plain != file.path && std::ranges::binary_search(files, plain, {}, &FoundFile::path) &&
          harness::begins_with_twin(plain, file.path)) {
        twins.insert(file.path);
      }
    }
    std::erase_if(files, [&](const FoundFile& file) { return twins.contains(file.path); });
    return files;
  }

  /// Takes some of the pending paths.
  std::vector<Sighting> look_at_pending() {
    constexpr std::size_t most_paths = 1024;
    constexpr std::size_t least_paths_for_threads = 64;
    std::vector<Sighting> sightings;
    sightings.reserve(std::min(pending_.size(), most_paths));
    for (; !pending_.empty() && sightings.size() < most_paths; pending_.pop_back()) {
      sightings.push_back({std::move(pending_.back())});
    }
    os::run_in_parallel(sightings.size(), sightings.size() < least_paths_for_threads ? 1 : workers_,
                        [&](std::size_t index, unsigned) { sightings[index].look(); });
    return sightings;
  }

  void visit(Sighting& seen, bool named) {
    if (S_ISDIR(seen.mode)) {
      enter(seen, named);
    } else if (!seen.error.empty()) {
      fail(seen.path, seen.error);
    } else if (S_ISLNK(seen.mode)) {
      links_.insert(seen.path);
    } else if (seen.attachment) {
      attachments_.emplace(
          seen.path,
          FoundAttachment{{seen.path, seen.stamp}, seen.attachment->first, std::move(seen.attachment->second)});
    } else if (S_ISREG(seen.mode) && !named && seen.source == &harness::jsonl_files()) {
      // Nearly every file comes here, and is one thread that needs no listing.
      transcripts_.push_back({std::move(seen.path), seen.stamp, seen.source});
    } else if (seen.mode != 0 && (named || seen.source != nullptr)) {
      add_transcript(seen, named);
    }
  }

  void enter(const Sighting& folder, bool named) {
    if ((folder.path == excluded_ && !named) || !entered_.insert(folder.path).second) {
      return;
    }
    if (!folder.error.empty()) {
      fail(folder.path, folder.error);
    }
    const std::string prefix = folder.path.ends_with('/') ? folder.path : folder.path + '/';
    for (const std::string& name : folder.names) {
      pending_.push_back(prefix + name);
    }
  }

  /// A thread that was named by its locator has no `stamp`.
  [[nodiscard]] std::vector<harness::SourceItem> threads_in(const harness::Source& source, const fs::path& path,
                                                            const os::FileStamp& stamp) const {
    const auto* database = dynamic_cast<const harness::DatabaseSource*>(&source);
    if (cache_ == nullptr || stamp == os::FileStamp() || database == nullptr || database->lists_from_other_files()) {
      return source.list(path, stamp);
    }
    return cache_->threads_in({path, stamp, &source});
  }

  /// Without a `source`, the file's content chooses one.
  void add_threads(const fs::path& path, const os::FileStamp& stamp, const harness::Source* source) {
    try {
      source = source != nullptr ? source : &harness::source_of_named(path);
      for (harness::SourceItem& item : threads_in(*source, path, stamp)) {
        transcripts_.push_back({std::move(item.locator), item.change_token, source});
      }
    } catch (const Error& error) {
      fail(path, error.what());
    }
  }

  void add_transcript(const Sighting& seen, bool named) {
    const fs::path path = seen.path;
    if (!S_ISREG(seen.mode)) {
      fail(path, fmt::format("{}: not a regular file", path.string()));
      return;
    }
    add_threads(path, seen.stamp, named ? nullptr : seen.source);
    if (!named) {
      return;
    }
    for (const harness::Harness* harness : harness::harnesses()) {
      agent_folders_.insert(harness->layout->agent_folder(path));
      for (const fs::path& root :
           harness->attachments != nullptr ? harness->attachments->attachment_roots(path) : std::vector<fs::path>()) {
        if (std::error_code ignored;
            fs::weakly_canonical(root.parent_path(), ignored) == root.parent_path() && fs::exists(root, ignored)) {
          pending_.push_back(root);
        }
      }
    }
  }

  void fail(const fs::path& path, const std::string& error) {
    if (failed_.insert(path).second) {
      report_.failed.push_back({path, "unreadable", error});
    }
  }

  std::string excluded_;
  unsigned workers_;
  IngestReport& report_;
  SourceCache* cache_;
  std::vector<std::string> pending_;
  std::set<fs::path> agent_folders_;
  std::unordered_set<std::string> entered_;
  std::set<std::string> failed_;
  std::set<std::string> links_;
  std::set<std::string> named_links_;
  std::vector<FoundFile> transcripts_;
  std::map<std::string, FoundAttachment> attachments_;
};

} // namespace

Discovery discover(const std::vector<fs::path>& sources, const fs::path& excluded, unsigned workers,
                   IngestReport& report, SourceCache* cache) {
  SourceWalker walker(excluded, workers, report, cache);
  for (const fs::path& source : sources) {
    walker.from(source);
  }
  return walker.finish();
}

} // namespace annals::ingesting
