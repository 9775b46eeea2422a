#include "hash/id_table.hpp"

#include "hash/checksum.hpp"

#include <algorithm>
#include <bit>

namespace annals::hash {
namespace {

constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;

std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 32U)) * odd_multiplier;
  return value ^ (value >> 29U);
}

} // namespace

std::uint64_t id_hash(std::string_view id) {
  return id.empty() ? 0 : checksum(id);
}

std::uint64_t id_hash(std::uint64_t first, std::uint64_t second) {
  return mix(mix(mix(first + odd_multiplier)) ^ second);
}

IdTable::IdTable(std::size_t expected) : slots_(std::bit_ceil((2 * expected) + 2)) {
  hashes_.reserve(expected);
}

std::size_t IdTable::slot_for(std::uint64_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at] != 0 && hashes_[slots_[at] - 1] != hash) {
    at = (at + 1) & mask;
  }
  return at;
}

std::pair<std::size_t, bool> IdTable::add(std::uint64_t hash) {
  if (2 * hashes_.size() >= slots_.size()) {
    constexpr std::size_t min_slots = 64;
    slots_.assign(std::max(2 * slots_.size(), min_slots), 0);
    hashes_.reserve(slots_.size() / 2);
    for (std::uint32_t number = 0; number < hashes_.size(); ++number) {
      slots_[slot_for(hashes_[number])] = number + 1;
    }
  }
  std::uint32_t& slot = slots_[slot_for(hash)];
  const bool is_new = slot == 0;
  if (is_new) {
    hashes_.push_back(hash);
    slot = static_cast<std::uint32_t>(hashes_.size());
  }
  return {slot - 1, is_new};
}

} // namespace annals::hash
