#include "support/catch.hpp"
#include "text/text.hpp"
#include "text/time.hpp"

#include <random>

namespace annals::test {

TEST_CASE("a word is listed only if it is a whole item, wherever that lies in the list") {
  std::mt19937 random(1);
  const auto random_word = [&] {
    std::string word(1 + (random() % 4), '\0');
    std::ranges::generate(word, [&] { return "abAB@`"[random() % 6]; });
    return word;
  };
  for (int round = 0; round < 20'000; ++round) {
    const std::string word = random_word();
    std::string list;
    bool is_item = false;
    for (auto left = random() % 16; left > 0; --left) {
      const std::string item = random_word();
      is_item = is_item || text::lowered(item) == text::lowered(word);
      list.append(list.empty() ? "" : " ").append(item);
    }
    INFO(word << " in " << list);
    REQUIRE(text::is_listed(word, list) == is_item);
  }
  CHECK_FALSE(text::is_listed("one two", "zero one two three four five six seven"));
}

TEST_CASE("a run of letters and digits ends at any other byte, wherever that stands") {
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t at = 0; at < 40; ++at) {
      std::string text(40, "09azAZ"[at % 6]);
      text[at] = static_cast<char>(byte);
      INFO(byte << " at " << at);
      REQUIRE(text::alnum_length(text) == (text::is_alnum(text[at]) ? text.size() : at));
    }
  }
}

TEST_CASE("a time reads the same in each everyday spelling") {
  for (const char* text : {"2026-03-01T10:00:00Z", "2026-03-01t10:00:00.000z", "2026-03-01 10:00",
                           " 2026/3/1 10:00 UTC", "2026-03-01T12:30:00+02:30", "2026.03.01 05:00 -0500"}) {
    CHECK(text::parse_time(text) == 1'772'359'200'000);
  }
  for (const char* text : {"", "yesterday", "03/01/2026", "2026-02-30", "2026-03-01T25:00"}) {
    CHECK(!text::parse_time(text));
  }
  CHECK(text::format_time(INT64_MIN) == "0000-01-01T00:00:00.000Z");
  CHECK(text::format_time(INT64_MAX) == "9999-12-31T23:59:59.999Z");
  CHECK(text::format_time(1'772'359'200'007) == "2026-03-01T10:00:00.007Z");
}

TEST_CASE("splitting keeps empty parts, except after the last separator") {
  using Parts = std::vector<std::string_view>;
  CHECK(text::split("", ',').empty());
  CHECK((text::split("a", ',') == Parts{"a"}));
  CHECK((text::split(",a,,b,", ',') == Parts{"", "a", "", "b"}));
}

} // namespace annals::test
