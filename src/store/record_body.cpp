#include "os/system.hpp"
#include "store/record.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::store {

std::size_t RecordBody::frame_at(std::uint64_t value, std::uint64_t Record::Offsets::* measure) const {
  const auto& offsets = record_.offsets_;
  return static_cast<std::size_t>(std::ranges::upper_bound(offsets, value, {}, measure) - offsets.begin()) - 1;
}

std::string_view RecordBody::load(std::size_t index) {
  const std::size_t size = record_.frames()[index].bytes;
  if (loaded_ == index) {
    return {text_.data(), size};
  }
  loaded_.reset();
  if (text_.capacity() < size + json::padding) { // Or the padding would have the text copied.
    text_.clear();
    text_.reserve(size + json::padding);
    os::will_fill(text_.data(), std::min(size, std::size_t{2} << 20)); // A damaged table may state any size.
  }
  try {
    record_.read_frame(index, text_);
    blanked_ = false;
  } catch (const Error& error) {
    if (!tolerant_) {
      throw;
    }
    damage_.emplace(error.what());
    const Frame& frame = record_.frames()[index];
    text_.assign(frame.bytes - std::min(frame.newlines, frame.bytes), ' ').resize(frame.bytes, '\n');
    blanked_ = true;
  }
  loaded_ = index;
  text_.append(json::padding, ' ');
  return {text_.data(), size};
}

std::string_view RecordBody::intact_frame(std::size_t index) {
  const std::string_view text = load(index);
  return blanked_ ? "" : text;
}

void RecordBody::swap_buffer(std::string& buffer) {
  loaded_.reset();
  text_.swap(buffer);
}

std::size_t RecordBody::read_at(std::uint64_t offset, char* out, std::size_t size) {
  std::size_t done = 0;
  while (done < size && offset + done < info().bytes) {
    const std::size_t index = frame_at(offset + done, &Record::Offsets::text);
    done += load(index).copy(out + done, size - done, offset + done - record_.offsets_[index].text);
  }
  return done;
}

std::uint64_t RecordBody::piece_start(std::uint64_t offset) const {
  return record_.offsets_[frame_at(offset, &Record::Offsets::text)].text;
}

std::uint64_t RecordBody::newlines_before(std::uint64_t offset) {
  const std::size_t index = frame_at(offset, &Record::Offsets::text);
  const Record::Offsets& start = record_.offsets_[index];
  const bool inside = offset > start.text && index < record_.frames().size();
  return start.newlines + (inside ? text::count_newlines(load(index).substr(0, offset - start.text)) : 0);
}

std::optional<std::uint64_t> RecordBody::after_newlines(std::uint64_t count) {
  if (count == 0) {
    return 0;
  }
  const std::size_t index = frame_at(count - 1, &Record::Offsets::newlines);
  if (index == record_.frames().size()) {
    return std::nullopt;
  }
  std::string_view rest = load(index);
  for (std::uint64_t passed = record_.offsets_[index].newlines; passed < count; ++passed) {
    text::take_line(rest);
  }
  return record_.offsets_[index + 1].text - rest.size();
}

} // namespace annals::store
