#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"
#include "support/sandbox.hpp"
#include "text/chunks.hpp"
#include "text/chunks/planes.hpp"
#include "text/text.hpp"

namespace annals::test {

TEST_CASE("each kind of chunk classifies bytes as a loop over them does") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string bytes(text::chunk_bytes, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    std::array<std::uint64_t, 3> expected{};
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      const std::uint64_t bit = std::uint64_t{1} << at;
      expected[0] |= bytes[at] == '"' || bytes[at] == '%' ? bit : 0;
      expected[1] |= !text::is_ascii(bytes[at]) ? bit : 0;
      expected[2] |= !text::is_ascii(bytes[at]) || bytes[at] < ' ' ? bit : 0;
    }
    const auto classify = [&]<typename Chunk>() {
      const Chunk chunk{bytes.data()};
      return std::array{chunk.equal('"', '%'), chunk.below('\0'), chunk.below(' ')};
    };
    REQUIRE(text::with_chunks(classify) == expected);
  }
}

TEST_CASE("bit planes classify each byte of a text of any length, with the bytes before it in the same chunk") {
  using Places = std::array<std::set<std::size_t>, 3>;
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 7000; size += size < 200 || size % 3072 < 40 ? 1 : 23) {
    std::string bytes(size + text::chunk_bytes, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    Places expected;
    for (std::size_t at = 0; at < size; ++at) {
      const std::array is_in{bytes[at] == '@', text::is_alpha(bytes[at]),
                             at >= 16 && text::is_digit(bytes[at - 16]) && bytes[at] >= 'A' && bytes[at] <= 'f'};
      for (std::size_t which = 0; which < is_in.size(); ++which) {
        if (is_in.at(which)) {
          expected.at(which).insert(at);
        }
      }
    }
    Places found;
    const auto classes = [](text::PlaneBatch::Bits bits) {
      return std::array{bits.equal<'@'>(), bits.within<'a', 'z', true>(),
                        (bits.within<'0', '9'>() << 16U) & bits.within<'A', 'f'>()};
    };
    const auto note = [&](std::size_t begin, const std::array<std::uint64_t, 3>& words) {
      for (std::size_t which = 0; which < words.size(); ++which) {
        for (std::uint64_t bits = words.at(which) & text::bits_below(size - begin); bits != 0; bits &= bits - 1) {
          found.at(which).insert(begin + static_cast<std::size_t>(std::countr_zero(bits)));
        }
      }
    };
    for (text::PlaneBatch batch({bytes.data(), size}); batch.next();) {
      batch.where(classes, note);
    }
    REQUIRE(found == expected);
  }
}

TEST_CASE("each kind of chunk writes the place of each bit, from none to all") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  std::uint64_t bits = 0;
  for (std::size_t count = 0; count <= text::chunk_bytes; ++count) {
    while (std::cmp_less(std::popcount(bits), count)) {
      bits |= std::uint64_t{1} << (random() % text::chunk_bytes);
    }
    constexpr std::uint32_t base = 70'000;
    std::vector<std::uint32_t> expected;
    for (std::uint32_t at = 0; at < text::chunk_bytes; ++at) {
      if (((bits >> at) & 1U) != 0) {
        expected.push_back(base + at);
      }
    }
    std::vector<std::uint32_t> places(text::chunk_bytes);
    places.resize(text::with_chunks([&]<typename Chunk>() { return Chunk::write_places(bits, base, places.data()); }));
    REQUIRE(places == expected);
  }
}

TEST_CASE("each kind of chunk counts the line ends of a text of any length") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  for (std::string text; text.size() < 300; text += random() % 3 == 0 ? '\n' : '\x8A') {
    REQUIRE(std::cmp_equal(text::count_newlines(text), std::ranges::count(text, '\n')));
  }
}

} // namespace annals::test
