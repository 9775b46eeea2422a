#include "io/lines_backward.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace annals::io {

LinesBackward::LinesBackward(ByteSource& source, std::uint64_t end, std::size_t block_bytes)
    : source_(source), end_(end), block_bytes_(block_bytes), block_start_(end) {}

void LinesBackward::read_block() {
  unread_ = std::min<std::uint64_t>(block_bytes_, block_start_ - source_.piece_start(block_start_ - 1));
  block_start_ -= unread_;
  block_.resize(unread_);
  source_.read_at(block_start_, block_.data(), block_.size());
}

std::string_view LinesBackward::previous() {
  // The parts of a line that lie in later blocks are joined once, so a long line costs linear time.
  std::vector<std::string> later_parts;
  std::size_t length = 0;
  std::string_view first_part;
  std::size_t own_newline = 0;
  while (offset() > 0) {
    if (unread_ == 0) {
      later_parts.emplace_back(first_part);
      read_block();
    }
    const std::size_t end = unread_;
    own_newline = length == 0 ? static_cast<std::size_t>(block_[end - 1] == '\n') : own_newline;
    const auto* newline = static_cast<const char*>(::memrchr(block_.data(), '\n', length == 0 ? end - 1 : end));
    unread_ = newline != nullptr ? static_cast<std::size_t>(newline - block_.data()) + 1 : 0;
    first_part = std::string_view(block_).substr(unread_, end - unread_);
    length += first_part.size();
    check_line_length(length - own_newline);
    if (newline != nullptr) {
      break;
    }
  }
  if (length == first_part.size()) {
    return first_part;
  }
  joined_.reserve(length);
  joined_ = first_part;
  for (const std::string& part : std::views::reverse(later_parts)) {
    joined_ += part;
  }
  return joined_;
}

} // namespace annals::io
