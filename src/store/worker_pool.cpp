#include "store/worker_pool.hpp"

#include "os/memory.hpp"
#include "os/workers.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace annals::store {

redact::Redactor& Worker::redactor() {
  return redactor_ ? *redactor_ : redactor_.emplace(rules_, tag_key_, &learned_);
}

redact::Redactor& Worker::redactor(const redact::RuleSet* rules) {
  if (rules == nullptr) {
    return redactor();
  }
  return std::exchange(other_rules_, rules) == rules && other_redactor_
             ? *other_redactor_
             : other_redactor_.emplace(*rules, tag_key_, &learned_);
}

std::string Worker::shown(const std::string& text) {
  return redactor().finds_secret(text) ? redactor().text(text).text() : text;
}

void Worker::release() {
  parser_.reset();
  redactor_.reset();
  other_redactor_.reset();
}

WorkerPool::WorkerPool(const redact::RuleSet& rules, const hash::Hmac& tag_key, redact::LearnedValues& learned,
                       unsigned size)
    : workers_(os::worker_count(size)) {
  for (auto& each : workers_) {
    each = std::make_unique<Worker>(rules, tag_key, learned);
  }
}

void WorkerPool::in_parallel(std::size_t count, const Job& job) {
  unfinished_ = count;
  os::run_in_parallel(count, static_cast<unsigned>(workers_.size()), [&](std::size_t index, unsigned number) {
    std::unique_lock turn(entry_);
    const std::shared_lock running(running_);
    turn.unlock();
    job(index, *workers_[number]);
    --unfinished_;
  });
}

void WorkerPool::in_batches(std::size_t count, const Job& job) {
  constexpr std::size_t batches_per_worker = 64;
  const std::size_t size = (count / (workers_.size() * batches_per_worker)) + 1;
  in_parallel((count + size - 1) / size, [&](std::size_t batch, Worker& worker) {
    for (std::size_t index = batch * size; index < std::min(count, (batch + 1) * size); ++index) {
      job(index, worker);
    }
  });
}

void WorkerPool::with_enough_memory(const std::function<void()>& step) {
  try {
    step();
    return;
  } catch (const std::bad_alloc&) {
    running_.unlock_shared();
  }
  std::exception_ptr failure;
  {
    const std::scoped_lock closed(entry_);
    const std::scoped_lock alone(running_);
    std::ranges::for_each(workers_, &Worker::release);
    try {
      os::within_memory(step);
    } catch (...) {
      failure = std::current_exception();
    }
    std::ranges::for_each(workers_, &Worker::release);
  }
  running_.lock_shared();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void WorkerPool::by_size(const std::vector<std::uint64_t>& bytes, const OnProgress& on_progress, const Job& job) {
  std::vector<std::size_t> order(bytes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return bytes[index]; });
  const std::uint64_t total = std::reduce(bytes.begin(), bytes.end());
  std::uint64_t done = 0;
  std::mutex mutex;
  in_parallel(order.size(), [&](std::size_t turn, Worker& worker) {
    job(order[turn], worker);
    if (on_progress && total > 0) {
      const std::scoped_lock guard(mutex);
      on_progress(done += bytes[order[turn]], total);
    }
  });
}

} // namespace annals::store
