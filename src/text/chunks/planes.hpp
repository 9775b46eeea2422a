// A text taken apart into bit planes: for each chunk, eight words that each hold one bit of all its bytes. A class of
// bytes is then a few logical steps on words, which the compiler does for several chunks at once. That is quicker than
// comparing bytes where a scan needs many classes.
#pragma once

#include "text/chunks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

namespace annals::text {

/// The planes of a few kilobytes at a time.
class PlaneBatch {
public:
  /// Each chunk repeats this many bytes of the one before, so that any short pattern lies whole in some chunk.
  static constexpr std::size_t overlap = 16;
  static constexpr std::size_t stride = chunk_bytes - overlap;

  /// One chunk. Each test gives a bit for each byte, and takes ASCII only.
  struct Bits {
    std::array<std::uint64_t, 8> planes;

    template <char Byte>
    [[nodiscard]] std::uint64_t equal() const {
      return within<Byte, Byte>();
    }

    /// With `Caseless`, the range must be of small letters, and their capitals pass too.
    template <char Low, char High, bool Caseless = false>
    [[nodiscard]] std::uint64_t within() const {
      Bits folded = *this;
      folded.planes[5] |= Caseless ? ~std::uint64_t{0} : 0;
      return folded.between<unsigned{Low}, unsigned{High}, 8>();
    }

  private:
    /// The bytes whose lowest `Count` bits, as a number, lie from `Low` to `High`.
    template <unsigned Low, unsigned High, unsigned Count>
    [[nodiscard]] std::uint64_t between() const {
      if constexpr (Low == 0 && High + 1 == 1U << Count) {
        return ~std::uint64_t{0};
      } else if constexpr (constexpr unsigned top = 1U << (Count - 1); High < top) {
        return ~planes[Count - 1] & between<Low, High, Count - 1>();
      } else if constexpr (Low >= top) {
        return planes[Count - 1] & between<Low - top, High - top, Count - 1>();
      } else {
        return between<Low, top - 1, Count>() | between<top, High, Count>();
      }
    }
  };

  /// A chunk's worth of bytes after `text` must be readable.
  explicit PlaneBatch(std::string_view text) : text_(text) {} // NOLINT(*-member-init): `next` fills the planes

  [[nodiscard]] std::string_view text() const { return text_; }

  /// Moves on to the next part of the text, or the first. Returns false after the last.
  bool next();

  /// `test` makes an array of words from a chunk's Bits. Calls `report(offset, words)` for each chunk, in order, where
  /// some word is not 0. Bits past the text's end mean nothing. For speed, call this inside `with_chunks`.
  template <typename Test, typename Report>
  void where(const Test& test, const Report& report) const {
    using Words = std::invoke_result_t<Test, Bits>;
    constexpr std::size_t size = std::tuple_size_v<Words>;
    std::array<std::array<std::uint64_t, max_chunks>, size> found;
    std::uint64_t with_any = 0; // A bit for each chunk.
    for (std::size_t index = 0; index < rounded_count(); ++index) {
      const Words words = test(bits_of(index));
      std::uint64_t any = 0;
#pragma GCC unroll 8
      for (std::size_t which = 0; which < size; ++which) {
        any |= found[which][index] = words[which];
      }
      with_any |= static_cast<std::uint64_t>(any != 0) << index;
    }
    for (with_any &= bits_below(count_); with_any != 0; with_any &= with_any - 1) {
      const auto index = static_cast<std::size_t>(std::countr_zero(with_any));
      Words words{};
      std::ranges::transform(found, words.begin(), [index](const auto& each) { return each[index]; });
      report(begin_ + (index * stride), words);
    }
  }

private:
  static constexpr std::size_t max_chunks = 64;

  /// The last chunk is repeated up to a multiple of four, or the last few would be tested one by one.
  [[nodiscard]] std::size_t rounded_count() const { return (count_ + 3) / 4 * 4; }
  template <typename Chunk>
  void fill();

  [[nodiscard]] Bits bits_of(std::size_t index) const {
    Bits bits{};
#pragma GCC unroll 8
    for (std::size_t bit = 0; bit < bits.planes.size(); ++bit) {
      const std::uint64_t word = planes_[bit][index];
      bits.planes[bit] = std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
    }
    return bits;
  }

  alignas(chunk_bytes) std::array<std::array<std::uint64_t, max_chunks>, 8> planes_;
  std::string_view text_;
  std::size_t begin_ = 0;
  std::size_t count_ = 0;
};

} // namespace annals::text
