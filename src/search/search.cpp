#include "search/search.hpp"

#include "io/text.hpp"
#include "io/workers.hpp"
#include "search/scan.hpp"

#include <condition_variable>
#include <mutex>

namespace annals::search {
namespace {

using corpus::Thread;

/// Passes on what workers find in several transcripts at once, in the transcripts' order and in bounded memory.
class Turns {
public:
  explicit Turns(const std::function<bool(const Match&)>& visit) : visit_(visit) {}

  /// Takes the matches if it is their turn, and waits for that if they are many. Returns whether more are wanted.
  bool offer(std::size_t turn, std::vector<Match>& matches, bool are_last) {
    std::unique_lock lock(mutex_);
    changed_.wait(
        lock, [&] { return stopped_ || turn == turn_ || waiting_ + matches.size() <= max_waiting || matches.empty(); });
    if (turn == turn_) {
      pass_on(matches);
    }
    if (are_last) {
      waiting_ += matches.size();
      finished_.emplace(turn, std::move(matches));
      while (auto next = finished_.extract(turn_)) {
        waiting_ -= next.mapped().size();
        pass_on(next.mapped());
        ++turn_;
      }
    }
    changed_.notify_all();
    return !stopped_;
  }

  void stop() {
    const std::scoped_lock guard(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

private:
  static constexpr std::size_t max_waiting = 2048;

  void pass_on(std::vector<Match>& matches) {
    for (const Match& match : matches) {
      stopped_ = stopped_ || !visit_(match);
    }
    matches.clear();
  }

  const std::function<bool(const Match&)>& visit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  std::map<std::size_t, std::vector<Match>> finished_;
  std::size_t waiting_ = 0;
  bool stopped_ = false;
};

bool may_match(const Thread& thread, const Filter& filter) {
  const transcript::Outline& period = thread.outline;
  const bool in_time = !thread.target.is_record || ((!filter.since || period.ended_at >= filter.since) &&
                                                    (!filter.until || period.started_at <= filter.until));
  return in_time && (filter.harness.empty() || thread.harness == filter.harness) &&
         (thread.agent_id.empty() || is_agent(filter.agent, thread.agent_id, thread.agent_type));
}

/// A file's end is taken to be when it was last written.
std::vector<std::size_t> in_order(const corpus::Shelf& shelf, const Filter& filter) {
  std::map<std::string_view, std::int64_t> ends;
  std::vector<std::size_t> order;
  for (const Thread& thread : shelf.threads) {
    const std::int64_t end =
        shelf.store ? thread.outline.ended_at.value_or(0) : io::FileStamp::at(thread.target.path).modified_ns;
    ends[thread.session_id] = std::max(ends[thread.session_id], end);
    if (may_match(thread, filter) && !shelf.unreadable.contains(thread.target.path)) {
      order.push_back(static_cast<std::size_t>(&thread - shelf.threads.data()));
    }
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const Thread& thread = shelf.threads[index];
    return std::tuple(-ends[thread.session_id], std::string_view(thread.session_id), !thread.agent_id.empty(),
                      thread.outline.started_at);
  });
  return order;
}

} // namespace

void search(corpus::Shelf& shelf, const Search& wanted, const std::function<bool(const Match&)>& visit) {
  corpus::identify_threads(shelf, !wanted.filter.agent.empty(), wanted.workers);
  const std::vector<std::size_t> order = in_order(shelf, wanted.filter);
  const std::optional<io::KeywordSet> keywords = probe_for(wanted);
  std::vector<std::optional<io::KeywordSearch>> probes(io::worker_count(wanted.workers));
  std::vector<Remarks> remarks(order.size());
  Turns turns(visit);
  io::run_in_parallel(order.size(), io::worker_count(wanted.workers), [&](std::size_t turn, unsigned worker) {
    std::vector<Match> found;
    try {
      if (keywords && !probes[worker]) {
        probes[worker].emplace(*keywords);
      }
      const auto& probe = probes[worker];
      if (turns.offer(turn, found, false)) {
        remarks[turn] = scan(shelf.threads[order[turn]], wanted, probe ? &*probe : nullptr, found,
                             [&] { return turns.offer(turn, found, false); });
      }
      turns.offer(turn, found, true);
    } catch (...) { // The others must not wait for this one.
      turns.stop();
      throw;
    }
  });
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    const fs::path& path = shelf.threads[order[turn]].target.path;
    if (!remarks[turn].failure.empty()) {
      shelf.unreadable.emplace(path, io::about(path, remarks[turn].failure));
    } else if (!remarks[turn].notice.empty()) {
      shelf.notices.push_back(io::about(path, remarks[turn].notice));
    }
  }
}

} // namespace annals::search
