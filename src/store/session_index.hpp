// Finds sessions' folders by an id, by time or by a reader's own words. It only says where to look: what a caller gets
// to see is read from those folders. Writers know nothing of it; docs/store-format.md says why it can be trusted.
#pragma once

#include "store/folders.hpp"
#include "store/index_file.hpp"

namespace annals::store {

/// An index that has further words for each folder, in a file of its own.
struct IndexedWords {
  std::string name;
  std::string version; ///< Must change when the same records would give other words.
  /// The words of each of the folders. Adds to a folder's damage any record that it cannot read.
  std::function<std::vector<std::set<std::string>>(SessionFolders&)> words_of;
};

/// The saved index for the folders that are as they were, and the others as they are now. So its answers are the same
/// whatever state the file is in. Members throw Error as Store::all does.
class SessionIndex {
public:
  using Keys = std::set<std::string>;
  /// Gets a word or an id, and its folder's key. Returns whether to go on. It may get the same ones twice.
  using Visitor = std::function<bool(std::string_view text, const std::string& key)>;

  /// Costs one `stat` for each folder, and reading those that have changed. Saves the index if those are many.
  explicit SessionIndex(Store store, unsigned workers = 0, IndexedWords words = {});

  [[nodiscard]] const Store& store() const { return store_; }
  [[nodiscard]] std::uint64_t transcript_count() const;
  /// The folders with a record that cannot be read.
  [[nodiscard]] const Keys& damaged() const { return damaged_; }

  /// Visits the record, session and agent ids that begin with `prefix`. All are in lower case.
  void visit_ids(std::string_view prefix, const Visitor& visit) { visit_terms(id_mark, prefix, visit); }
  void visit_words(std::string_view prefix, const Visitor& visit) { visit_terms(word_mark, prefix, visit); }
  /// The folders with a record, session or agent of this id, in any letter case.
  Keys with_id(std::string_view id);

  /// The `count` folders that come first in a listing, in that order. Valid until the next lookup.
  [[nodiscard]] std::vector<const IndexedFolder*> latest(std::size_t count) const;

  [[nodiscard]] SessionFolders read(const Keys& keys) const {
    return read_folders(store_, {keys.begin(), keys.end()}, workers_);
  }

private:
  static constexpr char id_mark = 'i';
  static constexpr char word_mark = 'w';

  void visit_terms(char mark, std::string_view prefix, const Visitor& visit);
  /// Sets `holds_`, and returns the keys of the store's other folders; nothing if a file was overwritten in place.
  std::optional<std::vector<std::string>> check_saved();
  /// Returns whether each of their records has a valid row in the catalog.
  bool read_fresh(const std::vector<std::string>& keys);
  void add_fresh(const SessionFolder& folder, const std::set<std::string>& words, std::uint64_t stamp);
  void start_over();
  void save_if_behind();
  void save();

  Store store_;
  unsigned workers_;
  IndexedWords words_;
  IndexFile saved_;
  std::vector<char> holds_; ///< For each saved folder, whether it is as it was.
  bool has_lost_folder_ = false;
  std::vector<IndexedFolder> fresh_; ///< One that may not be saved has the stamp 0.
  Keys fresh_keys_;                  ///< What their keys point into.
  std::vector<Term> fresh_terms_;
  Keys damaged_;
};

} // namespace annals::store
