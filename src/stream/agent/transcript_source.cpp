#include "stream/agent/source.hpp"

#include "corpus/notes.hpp"
#include "repo/checkout.hpp"
#include "stream/agent/family.hpp"
#include "stream/agent/pager.hpp"
#include "stream/agent/sidechains.hpp"
#include "transcript/agents/declared.hpp"
#include "transcript/tasks/refs.hpp"

#include <algorithm>

namespace annals::stream {
namespace {

/// For each agent id, and for the main thread's empty one, the transcript that has got furthest.
std::map<std::string, std::size_t> threads_by_agent(corpus::Shelf& shelf, const std::vector<transcript::Gist>& gists) {
  const auto has_turns = [&](std::size_t index) {
    return !shelf.threads[index].agent_id.empty() || gists[index].has_sidechains;
  };
  std::map<std::string, std::size_t> chosen;
  for (const std::size_t index : corpus::latest_threads(shelf, has_turns)) {
    chosen.emplace(shelf.threads[index].agent_id, index);
  }
  return chosen;
}

class TranscriptSource final : public AgentSource {
public:
  explicit TranscriptSource(const corpus::ShelfChoice& choice) : store_(choice.store) {
    shelf = corpus::shelf_of(choice);
    gists_ = corpus::gists_of(shelf, corpus::indices_below(shelf.threads.size()), choice.workers);
    threads_ = threads_by_agent(shelf, gists_);
    if (const auto main = threads_.find(""); main != threads_.end() && gists_[main->second].has_sidechains) {
      sidechains_ = sidechains_in(shelf, main->second);
    }
    family_ = family_of(children(), callers(), any_author(&transcript::Harness::agents_run_apart));
  }

  Names names(std::string_view /*name*/) override {
    Names found{.nicknames = family_.nicknames};
    for (const Branch& branch : family_.branches) {
      if (branch.in_log) {
        found.labels.insert(branch.label);
      } else if (branch.parent_label.empty()) {
        found.instances.emplace(split_label(branch.label).instance);
      }
      found.ids.emplace(as_name(branch.agent_id), branch.label);
    }
    for (const auto& [path, message] : shelf.unreadable) {
      const std::string session = transcript::identity_in_layout(path).session_id;
      if (session == shelf.session_id || !transcript::is_uuid(session)) {
        found.scan_failure = path.string() + " cannot be read";
      }
    }
    if (any_author(&transcript::Harness::declares_agents)) {
      for (const std::string& name : transcript::declared_agents(projects(), shelf.notices)) {
        found.declared.insert(as_name(name));
      }
    }
    return found;
  }

  AgentPage page(const Query& query, const std::string& since, std::size_t limit) override {
    AgentCursor cursor(shelf.session_id);
    if (!since.empty() && !cursor.read(since)) {
      shelf.notices.emplace_back(bad_cursor_notice);
    }
    return page_of(strands([&](const std::string& label) { return query.covers(label); }), shelf, cursor, limit);
  }

  std::vector<Branch> branches() override { return family_.branches; }

  void visit(const std::function<void(const std::string&, io::Json)>& visit) override {
    for (const Strand& strand : strands([](const std::string&) { return true; })) {
      strand.read(shelf, {}, [&](const Strand::Line& line) {
        visit(line.label, line.entry);
        return true;
      });
    }
  }

private:
  [[nodiscard]] bool any_author(bool (transcript::Harness::*trait)() const) const {
    return std::ranges::any_of(shelf.threads, [&](const corpus::Thread& thread) { return (thread.author().*trait)(); });
  }

  [[nodiscard]] std::vector<Child> children() const {
    std::vector<Child> all;
    for (const auto& [agent, index] : threads_) {
      if (!agent.empty()) {
        all.push_back({agent, shelf.threads[index].outline, gists_[index].opening});
      }
    }
    for (const Sidechain& chain : sidechains_) {
      if (!threads_.contains(chain.id)) {
        all.emplace_back(Child{.agent_id = chain.id, .opening = chain.gist.opening})
            .outline.add_lineage("agent_type", chain.type);
      }
    }
    return all;
  }

  /// A sub-agent may repeat its parent's calls, so the older come first. A main thread's gist has its sidechains' too.
  [[nodiscard]] std::vector<Caller> callers() const {
    std::vector<Caller> all;
    all.reserve(sidechains_.size() + shelf.threads.size());
    for (const Sidechain& chain : sidechains_) {
      all.push_back({chain.id, &chain.gist.spawns});
    }
    std::vector<std::size_t> threads = corpus::indices_below(shelf.threads.size());
    std::ranges::stable_sort(threads, {}, [&](std::size_t index) {
      return std::tuple(!shelf.threads[index].agent_id.empty(), gists_[index].opening.time,
                        shelf.threads[index].agent_id);
    });
    for (const std::size_t index : threads) {
      if (!transcript::is_compactor(shelf.threads[index].agent_id)) {
        all.push_back({shelf.threads[index].agent_id, &gists_[index].spawns});
      }
    }
    return all;
  }

  /// The folder that is read or worked in, for files the one that the session ran in, and their checkouts.
  [[nodiscard]] std::set<fs::path> projects() const {
    std::set<fs::path> folders;
    if (store_.key.empty()) {
      folders.insert(store_.repo);
    }
    if (const auto main = threads_.find("");
        main != threads_.end() && shelf.threads[main->second].directory.is_absolute()) {
      folders.insert(shelf.threads[main->second].directory);
    }
    for (const fs::path& folder : std::set(folders)) {
      try {
        const std::optional<repo::Checkout> checkout = repo::Checkout::holding(folder);
        folders.insert(checkout ? checkout->root : folder);
      } catch (const Error&) { // NOLINT(bugprone-empty-catch): the roster only widens
      }
    }
    return folders;
  }

  [[nodiscard]] std::vector<Strand> strands(const std::function<bool(const std::string&)>& wanted) const {
    std::vector<Strand> all;
    std::map<std::string, std::string> inline_labels;
    for (const Branch& branch : family_.branches) {
      if (!branch.in_log || !wanted(branch.label)) {
        continue;
      }
      if (const auto own = threads_.find(branch.agent_id); own != threads_.end()) {
        all.push_back({own->second, branch.agent_id, gists_[own->second].opening, branch.label});
      } else {
        inline_labels.emplace(branch.agent_id, branch.label);
      }
    }
    if (!inline_labels.empty()) {
      Strand& main = all.emplace_back(Strand{threads_.at("")});
      for (const Sidechain& chain : sidechains_) {
        if (const auto label = inline_labels.find(chain.id); label != inline_labels.end()) {
          for (const std::uint64_t line : chain.lines) {
            main.sidechain_labels.emplace(line, label->second);
          }
        }
      }
    }
    return all;
  }

  StoreChoice store_;
  std::map<std::string, std::size_t> threads_;
  std::vector<transcript::Gist> gists_;
  std::vector<Sidechain> sidechains_;
  Family family_;
};

} // namespace

std::unique_ptr<AgentSource> transcript_agents(const corpus::ShelfChoice& choice) {
  return std::make_unique<TranscriptSource>(choice);
}

} // namespace annals::stream
