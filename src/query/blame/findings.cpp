#include "query/blame/findings.hpp"

#include "harness/edits/commits.hpp"
#include "os/path_text.hpp"
#include "query/blame/work_scanner.hpp"
#include "store/sessions/resolver.hpp"
#include "text/text.hpp"

#include <unordered_set>

namespace annals::query::blame {
namespace {

enum class Making : std::uint8_t { none, this_commit, earlier_version };

/// A printed hash is proof. Otherwise git's own date must lie within the call, and something else agree too.
Making making_of(const CommitCall& made, const repo::Commit& commit, LineHash subject) {
  const auto is_its_hash = [&](const std::string& hash) {
    return !hash.empty() && (commit.id.starts_with(hash) || hash.starts_with(commit.id));
  };
  const auto is_within = [&](std::int64_t time) {
    return made.call.time && made.call.time < time + 1000 && made.ended_at >= time;
  };
  if (is_its_hash(made.hash)) {
    return Making::this_commit;
  }
  const bool agrees =
      made.subject ? made.subject == subject
                   : (made.is_merge && commit.parents.size() > 1) || std::ranges::any_of(made.mentioned, is_its_hash);
  if (agrees && made.hash.empty() && is_within(commit.committed_at)) {
    return Making::this_commit;
  }
  return agrees && is_within(commit.authored_at) ? Making::earlier_version : Making::none;
}

class Finder {
public:
  Finder(const Subject& subject, store::TranscriptSet& set)
      : subject_(subject), set_(set), works_(set.transcripts.size()) {}

  /// Keeps only what may concern the subject, so that memory does not follow the store's size.
  void read(const BlameOptions& options) {
    std::unordered_set<std::string_view> names;
    for (const repo::ChangedFile& file : subject_.files) {
      names.insert({os::name_of(file.path), os::name_of(file.old_path)});
    }
    const auto is_wanted = [&](std::string_view path) {
      return names.contains(os::name_of(path)) || std::ranges::any_of(subject_.names, [&](const PathName& name) {
               return text::contains(path, os::name_of(name.path)) || !text::is_one_of(path.front(), "/~");
             });
    };
    const LineHash subject =
        hash_of(essence_of(harness::edits::subject_in(subject_.commit ? subject_.commit->message : "")));
    index::visit_rows(
        work_rows, set_, store::indices_below(works_.size()), options.workers,
        [&](std::size_t index, std::string_view row) {
          Work work = Work::unpacked(row, is_wanted);
          std::erase_if(work.commits, [&](const CommitCall& made) {
            return !subject_.commit || making_of(made, *subject_.commit, subject) == Making::none;
          });
          if (!work.edits.empty() || !work.commits.empty()) {
            works_[index] = std::make_unique<Work>(std::move(work));
          }
        },
        options.on_progress);
    subject_hash_ = subject;
  }

  /// Takes each call from the first transcript that has it, and adds the findings of those that committed.
  void gather(PathResolver& resolver) {
    const std::map<fs::path, store::LeftOut> left_out = store::left_out_in(set_);
    for (const store::TranscriptInfo& info : set_.transcripts) {
      ancestry_.add(info.harness, info.session_id, info.agent_id);
    }
    std::map<std::string_view, std::size_t> sessions;
    std::map<std::pair<std::uint32_t, std::string>, std::size_t> owners;
    for (const std::size_t index : originals_first()) {
      const Work& work = *works_[index];
      const auto left = left_out.find(set_.transcripts[index].target.path);
      const auto is_own = [&](const Call& call, const std::string& path) {
        const bool stands = left == left_out.end() || path.empty() ||
                            (call.offset >= left->second.copied_bytes && call.offset < left->second.undone_from);
        return stands && owners.emplace(std::pair(call.key, path), index).first->second == index;
      };
      for (const CommitCall& made : work.commits) {
        if (subject_.commit && is_own(made.call, "")) {
          add(index, made.call,
              {.evidence = BlameEvidence::committed,
               .rewritten = making_of(made, *subject_.commit, subject_hash_) == Making::earlier_version});
        }
      }
      const std::size_t session = sessions.emplace(session_of(index), sessions.size()).first->second;
      const std::vector<std::string> paths = work.edits.empty() ? std::vector<std::string>() : resolver.paths_of(work);
      for (const Edit& edit : work.edits) {
        if (const std::string& path = paths[edit.path];
            !path.empty() && !path.starts_with("../") && is_own(edit.call, path)) {
          edits_[path].push_back({&edit, index, session, path});
        }
      }
    }
  }

  void add_edits_of(const PathName& name) {
    for (const auto& [path, edits] : edits_) {
      if (name.path.empty() || path == name.path || path.starts_with(name.path + "/")) {
        for (const FoundEdit& found : edits) {
          if (found.edit->call.time <= name.until) {
            add(found.transcript, found.edit->call, {.evidence = BlameEvidence::edited, .path = path});
          }
        }
      }
    }
  }

  void add_authors_of(const repo::ChangedFile& file, Trees& trees) {
    std::vector<const FoundEdit*> edits;
    for (const std::string& path : std::set{file.path, file.old_path}) {
      std::ranges::transform(edits_[path], std::back_inserter(edits), [](const FoundEdit& found) { return &found; });
    }
    if (edits.empty()) {
      return;
    }
    std::optional<std::string> after =
        subject_.commit ? trees.text_at(subject_.commit->id, file.path) : subject_.working_text;
    std::vector<std::string> befores;
    for (const std::string& parent : subject_.parents) {
      const bool is_renamed = befores.empty() || trees.entry_at(parent, file.path) == nullptr;
      if (std::optional<std::string> before = trees.text_at(parent, is_renamed ? file.old_path : file.path)) {
        befores.push_back(std::move(*before));
      }
    }
    if (!after || befores.size() < subject_.parents.size()) {
      set_.notices.push_back(
          text::about(file.path, "its lines are left out: it is too large, or this clone has not fetched it"));
      return;
    }
    std::vector<std::uint64_t> numbers; // Empty unless lines are not the file's own.
    if (file.path.ends_with(".ipynb")) {
      std::ranges::for_each(befores, [&](std::string& before) { before = notebook_text(before, numbers); });
      numbers.clear();
      after = notebook_text(*after, numbers);
    }
    std::map<const FoundEdit*, std::uint64_t> counts;
    const std::vector<const FoundEdit*> authors = authors_of(*after, befores, subject_.times, edits);
    for (std::size_t at = 0; at < authors.size(); ++at) {
      const std::uint64_t number = numbers.empty() ? at + 1 : numbers[at];
      counts[authors[at]] += number == subject_.line_in_file || !subject_.line ? 1U : 0U;
    }
    for (const FoundEdit* found : edits) {
      if (const std::uint64_t lines = counts[found]; lines > 0) {
        add(found->transcript, found->edit->call,
            {.evidence = BlameEvidence::wrote_lines, .path = file.path, .lines = lines});
      }
    }
  }

  std::vector<Finding> findings;

private:
  /// The transcripts that have something. A copy that does not say it is one began no earlier than its original, and
  /// usually ends later.
  [[nodiscard]] std::vector<std::size_t> originals_first() const {
    std::vector<std::size_t> order = store::indices_below(works_.size());
    std::erase_if(order, [&](std::size_t index) { return !works_[index]; });
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
      const store::TranscriptInfo& info = set_.transcripts[index];
      return std::tuple(!info.agent_id.empty(), info.outline.started_at, info.outline.ended_at,
                        std::string_view(info.session_id));
    });
    return order;
  }

  [[nodiscard]] const std::string& session_of(std::size_t transcript) const {
    return ancestry_.session_of(set_.transcripts[transcript].session_id);
  }

  void add(std::size_t transcript, const Call& call, BlameHit hit) {
    hit.time = call.time;
    findings.push_back({session_of(transcript), transcript, call, std::move(hit)});
  }

  const Subject& subject_;
  store::TranscriptSet& set_;
  LineHash subject_hash_ = 0;
  store::Ancestry ancestry_;
  std::vector<std::unique_ptr<Work>> works_;            ///< For each transcript; null if it has nothing.
  std::map<std::string, std::vector<FoundEdit>> edits_; ///< By path.
};

} // namespace

std::vector<Finding> findings_about(const Subject& subject, store::TranscriptSet& set, Trees& trees,
                                    PathResolver& paths, const BlameOptions& options) {
  Finder finder(subject, set);
  finder.read(options);
  finder.gather(paths);
  for (const PathName& name : subject.names) {
    finder.add_edits_of(name);
  }
  for (const repo::ChangedFile& file : subject.files) {
    finder.add_authors_of(file, trees);
  }
  return std::move(finder.findings);
}

} // namespace annals::query::blame
