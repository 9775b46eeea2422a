#include "index/gram_index.hpp"

#include "hash/checksum.hpp"
#include "index/searched_text.hpp"
#include "os/log.hpp"
#include "os/memory.hpp"
#include "os/path_text.hpp"
#include "os/workers.hpp"
#include "text/text.hpp"

#include <atomic>
#include <bit>
#include <mutex>
#include <ranges>
#include <tuple>
#include <unordered_map>

namespace annals::index {
namespace {

using store::TranscriptInfo;

/// Raise this when the same lines would give other grams, as when a harness's events gain text.
constexpr int gram_index_version = 1;
/// A filter's size, as a part of its frame's stored size. Both grow with how varied the text is.
constexpr std::uint64_t filter_percent = 7;
constexpr std::size_t bytes_per_write = std::size_t{2} << 20;

template <typename Number>
std::string bytes_of(Number number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
  return {bytes.begin(), bytes.end()};
}

template <typename Number>
Number take_number(std::string_view& row) {
  std::array<char, sizeof(Number)> bytes{};
  row.remove_prefix(row.copy(bytes.data(), bytes.size()));
  return std::bit_cast<Number>(bytes);
}

std::string key_in_index(const TranscriptInfo& info) {
  return std::string(os::name_of(info.target.path.native()));
}

std::vector<std::string> keys_in_index(const GramIndex::Records& records) {
  std::vector<std::string> keys(records.size());
  std::ranges::transform(records, keys.begin(), [](const TranscriptInfo* info) { return key_in_index(*info); });
  return keys;
}

/// Covers what a record's grams depend on beside its text.
std::uint64_t row_seed(const TranscriptInfo& info) {
  return hash::checksum(info.harness, gram_index_version);
}

/// As in the catalog, it survives a chmod or a move, and not a write.
std::string state_of(const TranscriptInfo& info) {
  return bytes_of(info.content) + bytes_of(row_seed(info) ^ static_cast<std::uint64_t>(info.stamp.modified_ns));
}

struct KeptFilters {
  std::vector<GramFilter> filters;
  bool current = false;
};

/// A row is a checksum of its rest, the record's state, and for each frame its key, its filter's size and the filter.
KeptFilters filters_in(std::string_view row, const TranscriptInfo& info) {
  const std::string state = state_of(info);
  const auto checksum = take_number<std::uint64_t>(row);
  if (row.size() < state.size() || checksum != hash::checksum(row, row_seed(info))) {
    return {};
  }
  KeptFilters kept{.current = row.starts_with(state)};
  // A write that left the table of frames as it was may have damaged one. Reading them again finds that.
  if (!kept.current && row.starts_with(bytes_of(info.content))) {
    return {};
  }
  for (row.remove_prefix(state.size()); !row.empty();) {
    const auto key = take_number<std::uint64_t>(row);
    const auto size = take_number<std::uint32_t>(row);
    row.remove_prefix(kept.filters.emplace_back(GramFilter{key, row.substr(0, size)}).bits.size());
  }
  return kept;
}

/// One worker's parsers.
class FilterBuilder {
public:
  /// Nothing if the record has changed since it was listed, or has no table of frames. Throws Error.
  std::optional<std::string> row_of(const TranscriptInfo& info, std::string_view earlier_row,
                                    const std::function<void(std::uint64_t)>& on_read) {
    const store::Transcript transcript(info.target);
    store::RecordBody& body = *transcript.record();
    if (!body.damage().empty() || body.record().state().content != info.content) {
      return std::nullopt;
    }
    const std::vector<GramFilter> earlier = filters_in(earlier_row, info).filters;
    const std::vector<store::Frame>& frames = body.record().frames();
    std::string row = state_of(info);
    for (std::size_t index = 0; index < frames.size(); ++index) {
      const std::uint64_t key = key_of(frames[index]);
      const bool is_known = index < earlier.size() && earlier[index].salt == key;
      const std::string bits = is_known ? std::string(earlier[index].bits)
                                        : bits_of(frames[index], body.intact_frame(index), transcript.harness());
      row.append(bytes_of(key)).append(bytes_of(static_cast<std::uint32_t>(bits.size()))).append(bits);
      on_read(frames[index].stored_bytes);
    }
    return bytes_of(hash::checksum(row, row_seed(info))) + row;
  }

  [[nodiscard]] std::uint64_t frames_read() const { return frames_read_; }

private:
  /// Empty for a frame that is damaged or has a damaged line, so that every search reads it and can tell the user.
  std::string bits_of(const store::Frame& frame, std::string_view text, const harness::Harness& harness) {
    ++frames_read_;
    std::string bits(text.empty() ? 0 : (frame.stored_bytes * filter_percent / 100) + 1, '\0');
    const std::function<bool(const std::string&)> add = [&bits, salt = key_of(frame)](const std::string& searched) {
      add_grams(searched, salt, bits);
      return false;
    };
    parser_.errors = {};
    while (!text.empty() && parser_.errors.count == 0) {
      if (const std::optional<model::Entry> entry = parser_.parse(text::take_line(text), 0, true)) {
        for (const Event& event : harness.events_of(entry->json)) {
          any_searched_text(event, nested_parser_, add);
        }
      }
    }
    return parser_.errors.count == 0 ? bits : "";
  }

  model::EntryParser parser_;
  json::Parser nested_parser_;
  std::uint64_t frames_read_ = 0;
};

} // namespace

struct GramIndex::Row {
  const TranscriptInfo* info;
  std::string bytes;
};

std::uint64_t key_of(const store::Frame& frame) {
  return hash::checksum(bytes_of(std::array{frame.stored_bytes, frame.bytes, frame.newlines, frame.checksum}));
}

GramIndex::GramIndex(store::Store store)
    : store_(std::move(store)), file_(store_.catalog().index_folder() / "grams.sqlite"), filters_(file_, "filters"),
      states_(file_, "states") {}

GramIndex::Records GramIndex::behind(const Records& wanted, const std::vector<TranscriptInfo>& all) const {
  std::unordered_map<std::string, std::string> states;
  states_.visit_all([&](std::string_view key, std::string_view state) { states.emplace(key, state); });
  Records records;
  std::ranges::copy_if(wanted, std::back_inserter(records), [&](const TranscriptInfo* info) {
    const auto kept = states.find(key_in_index(*info));
    return kept == states.end() || kept->second != state_of(*info);
  });
  for (const TranscriptInfo& info : all) {
    states.erase(key_in_index(info));
  }
  if (!states.empty()) {
    const auto gone = std::views::keys(states);
    store_.unless_busy([&] { os::DerivedTable::erase(file_, {gone.begin(), gone.end()}); });
  }
  return records;
}

bool GramIndex::can_be_written() const {
  const os::DerivedTable trial(file_, "trial");
  const std::string now = bytes_of(std::chrono::system_clock::now().time_since_epoch().count());
  bool is_kept = false;
  store_.unless_busy([&] {
    os::make_private_directory(file_.parent_path());
    trial.put({{"time", now}});
    is_kept = trial.get({"time"}).front() == now;
  });
  return is_kept;
}

bool GramIndex::keep(std::vector<Row> rows) const {
  bool is_kept = false;
  store_.unless_busy([&] {
    os::DerivedTable::Rows filters;
    os::DerivedTable::Rows states;
    for (Row& row : rows) {
      // A record that has changed may have lost text that its filters still have.
      if (os::FileStamp::at(row.info->target.path) == row.info->stamp) {
        filters.emplace_back(key_in_index(*row.info), std::move(row.bytes));
        states.emplace_back(key_in_index(*row.info), state_of(*row.info));
      }
    }
    filters_.put(filters);
    is_kept = filters.empty() || filters_.get({filters.back().first}).front() == filters.back().second;
    if (is_kept) {
      states_.put(states);
    }
  });
  return is_kept;
}

void GramIndex::add(const Records& records, unsigned workers, const std::function<void(std::uint64_t)>& on_read) const {
  if (records.empty() || !can_be_written()) {
    return;
  }
  const std::vector<std::string> earlier_states = states_.get(keys_in_index(records));
  std::vector<FilterBuilder> builders(std::min<std::size_t>(os::worker_count(workers), records.size()));
  std::mutex mutex;
  const auto locked = [&](const auto& step) {
    const std::scoped_lock guard(mutex);
    return step();
  };
  std::vector<Row> rows;
  std::size_t bytes = 0;
  std::atomic<bool> is_kept = true;
  const auto add_record = [&](std::size_t index, FilterBuilder& builder) {
    const TranscriptInfo& info = *records[index];
    const std::string earlier =
        earlier_states[index].empty() ? "" : locked([&] { return filters_.get({key_in_index(info)}).front(); });
    if (auto row = builder.row_of(info, earlier, [&](std::uint64_t read) { locked([&] { on_read(read); }); })) {
      const std::scoped_lock guard(mutex);
      bytes += rows.emplace_back(Row{&info, std::move(*row)}).bytes.size();
      if (bytes >= bytes_per_write) {
        bytes = 0;
        is_kept = keep(std::exchange(rows, {}));
      }
    }
  };
  os::run_in_parallel(records.size(), static_cast<unsigned>(builders.size()), [&](std::size_t index, unsigned worker) {
    try {
      if (is_kept) {
        os::within_memory([&] { add_record(index, builders[worker]); });
      }
    } catch (const Error& error) { // The search meets the same, and reports it.
      os::log_failure("indexing a record", error);
    }
  });
  std::ignore = keep(std::move(rows));
  std::uint64_t frames = 0;
  for (const FilterBuilder& builder : builders) {
    frames += builder.frames_read();
  }
  os::log_step("frames indexed", frames);
}

void GramIndex::visit(const Records& records, const Visitor& visitor) const {
  filters_.visit(keys_in_index(records), [&](std::size_t index, std::string_view row) {
    const KeptFilters kept = filters_in(row, *records[index]);
    visitor(index, kept.filters, kept.current);
  });
}

void GramIndex::remove_if_damaged(const Records& records) const {
  if (records.empty()) {
    return;
  }
  store_.unless_busy([&] { // A row cannot be read while the file is written, which the lock rules out.
    Records promised;
    states_.visit(keys_in_index(records), [&](std::size_t index, std::string_view state) {
      if (state == state_of(*records[index])) {
        promised.push_back(records[index]);
      }
    });
    std::size_t found = 0;
    visit(promised, [&](std::size_t, std::span<const GramFilter>, bool current) { found += current ? 1 : 0; });
    if (found < promised.size()) {
      os::DerivedTable::remove(file_);
    }
  });
}

} // namespace annals::index
