#include "redact/gate.hpp"

#include "io/chunks.hpp"
#include "io/text.hpp"

#include <bit>
#include <cstring>

namespace annals::redact {
namespace {

constexpr unsigned gate_bits = 24;
constexpr unsigned bit_index_bits = 5;

std::uint64_t little_endian_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

/// Each bit that has nine more set above it.
std::uint64_t ten_in_a_row(std::uint64_t bits) {
  static_assert(window_bytes == 10);
  const std::uint64_t two = bits & (bits >> 1U);
  const std::uint64_t four = two & (two >> 2U);
  return four & (four >> 4U) & (two >> 8U);
}

/// A bit for each window that begins in `chunk` and ends there too. Paths and snake_case are most of the unbroken text
/// in a transcript, so a window without a digit, a capital or a rare sign must be all letters.
template <typename Chunk>
std::uint64_t windows_in(Chunk chunk) {
  const std::uint64_t unbroken = chunk.within('!', '~') & ~(chunk.equal('"') | chunk.equal('\'') | chunk.equal('\\'));
  const std::uint64_t ordinary = ~(chunk.within('0', '9') | chunk.within('!', '&') | chunk.within('A', 'Z'));
  return (ten_in_a_row(unbroken) & ~ten_in_a_row(ordinary)) | ten_in_a_row(chunk.within('a', 'z', 0x20));
}

} // namespace

bool is_window(std::string_view bytes) {
  std::array<char, io::chunk_bytes> padded{};
  bytes.copy(padded.data(), window_bytes);
  return windows_in(io::NarrowChunk{padded.data()}) != 0;
}

Gate::Gate(std::string_view key)
    : key_{little_endian_word(&key.front()), little_endian_word(&key.at(sizeof(std::uint64_t)))},
      slots_(std::size_t{1} << slot_bits) {}

inline std::uint32_t Gate::bits_of(std::uint32_t hash) {
  return std::rotl(1U, static_cast<int>(hash)) | std::rotl(1U, static_cast<int>(hash >> bit_index_bits));
}

std::uint32_t Gate::hash_of(const char* window) const {
  const std::uint64_t first = little_endian_word(window) ^ key_[0];
  const std::uint64_t last = little_endian_word(window + window_bytes - sizeof last) ^ key_[1];
  return static_cast<std::uint32_t>((first * last) >> (64 - gate_bits));
}

void Gate::open_for(std::uint32_t hash) {
  slots_.at(hash >> (gate_bits - slot_bits)).fetch_or(bits_of(hash));
}

void Gate::find(std::string_view text, std::vector<std::uint32_t>& places) const {
  constexpr std::size_t stride = io::chunk_bytes - window_bytes + 1;
  constexpr std::size_t chunks_a_batch = 32;
  io::with_chunks([&, text]<typename Chunk>() {
    // The windows are listed first and hashed after, so that no branch depends on how many a chunk has.
    std::array<std::uint32_t, (chunks_a_batch * stride) + io::chunk_bytes> windows;
    const std::atomic<std::uint32_t>* slots = slots_.data();
    for (std::size_t at = 0; at + window_bytes <= text.size();) {
      std::size_t count = 0;
      for (const std::size_t end = std::min(at + (chunks_a_batch * stride), text.size()); at < end; at += stride) {
        if (const std::uint64_t bits = windows_in(Chunk{text.data() + at}); bits != 0) {
          count += Chunk::write_places(bits, static_cast<std::uint32_t>(at), &windows[count]);
        }
      }
      for (const std::uint32_t window : std::span(windows).first(count)) {
        const std::uint32_t hash = hash_of(text.data() + window);
        const std::uint32_t bits = bits_of(hash);
        if ((slots[hash >> (gate_bits - slot_bits)].load(std::memory_order_relaxed) & bits) == bits &&
            window + window_bytes <= text.size()) [[unlikely]] {
          places.push_back(window);
        }
      }
    }
  });
}

} // namespace annals::redact
