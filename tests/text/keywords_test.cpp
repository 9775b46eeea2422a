#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"
#include "text/keywords.hpp"

#include <tuple>

namespace annals::test {
namespace {

using Place = std::tuple<std::size_t, std::size_t, std::uint32_t>; // End, begin, label.

/// Few letters, so that keywords overlap, and the bytes that differ from letters or from each other by the case bit
/// alone.
std::string random_bytes(std::size_t size, std::mt19937& random) {
  using namespace std::string_view_literals;
  constexpr std::string_view alphabet = "abcABCzZ@`[{_\x7F-\r0\x10 \0\xC3\xE3"sv;
  std::string text(size, '\0');
  std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
  return text;
}

std::string with_random_case(std::string text, std::mt19937& random) {
  for (char& c : text) {
    c = text::is_alpha(c) && random() % 4 == 0 ? static_cast<char>(c ^ 0x20) : c;
  }
  return text;
}

std::vector<Place> places_by_trying_each(const std::vector<text::Keyword>& keywords, std::string_view text) {
  const std::string lower_text = text::lowered(text);
  std::vector<Place> places;
  for (const text::Keyword& keyword : keywords) {
    const std::string_view within = keyword.caseless ? lower_text : text;
    const std::string word = keyword.caseless ? text::lowered(keyword.text) : keyword.text;
    for (std::size_t at = within.find(word); at != std::string_view::npos; at = within.find(word, at + 1)) {
      places.emplace_back(at + word.size(), at, keyword.label);
    }
  }
  std::ranges::sort(places);
  return places;
}

} // namespace

TEST_CASE("a keyword set of any size finds what trying each keyword at each place finds") {
  const EachChunkKind each_kind;
  const unsigned count = GENERATE(5U, 120U, 400U);
  std::mt19937 random(count);
  std::vector<text::Keyword> keywords;
  for (unsigned label = 0; label < count; ++label) {
    const std::size_t size = label < 4 ? 1 + (label / 2) : 3 + (random() % (label % 8 == 0 ? 30 : 8));
    keywords.push_back({random_bytes(size, random), label % 2 == 0, label});
  }
  const text::KeywordSet set(keywords);
  const text::KeywordSearch search(set);

  for (const std::size_t around : {6U, 64U, 131U, 4096U, 8195U}) {
    for (std::size_t size = around - 6; size <= around + 6; ++size) {
      std::string text;
      while (text.size() < size + 4) {
        text += with_random_case(keywords[random() % count].text, random) + random_bytes(random() % 5, random);
      }
      // No room before or after, so that a sanitizer sees a read past either end.
      const std::vector<char> bytes(text.end() - static_cast<std::ptrdiff_t>(size), text.end());
      const std::string_view searched(bytes.empty() ? "" : bytes.data(), size);
      std::vector<text::Hit> hits;
      search.find(searched, hits);
      INFO(size);
      REQUIRE(std::ranges::is_sorted(hits, {}, &text::Hit::end));
      std::vector<Place> found;
      std::ranges::transform(hits, std::back_inserter(found),
                             [](const text::Hit& hit) { return Place(hit.end, hit.begin, hit.label); });
      std::ranges::sort(found);
      REQUIRE((found == places_by_trying_each(keywords, searched)));
    }
  }
}

TEST_CASE("hits come in order where hundreds of keywords meet at each place") {
  const EachChunkKind each_kind;
  std::vector<text::Keyword> keywords;
  keywords.reserve(400);
  for (unsigned label = 0; label < 400; ++label) {
    keywords.push_back({std::string(3 + (label % 20), 'a'), false, label});
  }
  const text::KeywordSet set(keywords);
  const std::string text(300, 'a');
  std::vector<text::Hit> hits;
  text::KeywordSearch(set).find(text, hits);
  CHECK(hits.size() == places_by_trying_each(keywords, text).size());
  CHECK(std::ranges::is_sorted(hits, {}, &text::Hit::end));
}

} // namespace annals::test
