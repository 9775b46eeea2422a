// What earlier runs saw in source files, so that an unchanged one is not opened again. It holds evidence, never a
// verdict: directories are resolved, and records looked up, anew on each run.
#pragma once

#include "ingest/discovery.hpp"
#include "io/derived_table.hpp"
#include "redact/redactor.hpp"

#include <mutex>

namespace annals::recovery {

struct Note {
  bool fresh = false;            ///< The file is as it was.
  transcript::Evidence evidence; ///< Of the whole file as it was.
  std::string record_id;         ///< The record that held all of it, if there was one,
  std::string record_digest;     ///< and that record's source digest then.
  std::string record_stamp;      ///< If the record's file has changed since, it is checked again.
  fs::path record_path;          ///< Only on the way into the cache.
  std::uint64_t bytes = 0;       ///< The file's length without what was held back.
  std::uint64_t held_back_bytes = 0;
};

class SourceCache {
public:
  /// Make it before the files are stamped.
  SourceCache(const fs::path& file, const io::Hmac& key);

  /// One note for each file; an empty one for a file not seen before.
  template <typename Files>
  [[nodiscard]] std::vector<Note> load(const Files& files) const {
    std::vector<std::string> keys;
    keys.reserve(files.size());
    for (const FoundFile& file : files) {
      keys.push_back(key_of(file));
    }
    const std::vector<std::string> values = table_.get(keys);
    std::vector<Note> notes;
    notes.reserve(files.size());
    io::JsonParser parser;
    for (std::size_t i = 0; i < files.size(); ++i) {
      notes.push_back(read(parser.parse(values[i]), files[i]));
    }
    return notes;
  }

  /// Passes over a note whose evidence holds a secret. Safe to call from any thread.
  void remember(const FoundFile& file, const Note& note, redact::Redactor& redactor);
  /// Call it once the records are published. `unwritten` has the ids of those that were not.
  void save(const std::map<std::string, std::string>& unwritten);

private:
  [[nodiscard]] std::string key_of(const FoundFile& file) const;
  static Note read(io::Json json, const FoundFile& file);

  io::DerivedTable table_;
  const io::Hmac& key_;
  std::int64_t started_ns_;
  std::mutex mutex_;
  std::vector<std::pair<FoundFile, Note>> notes_;
};

} // namespace annals::recovery
