#include "redact/view.hpp"
#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"
#include "text/chunks/escapes.hpp"

namespace annals::test {
namespace {

/// A piece of a JSON string, and what it stands for.
struct Piece {
  std::string_view raw;
  std::string_view text;
};

constexpr std::array<Piece, 14> pieces{{{"a", "a"},
                                        {"n", "n"},
                                        {"t", "t"},
                                        {R"(\n)", "\n"},
                                        {R"(\t)", "\t"},
                                        {R"(\")", "\""},
                                        {R"(\\)", "\\"},
                                        {R"(\/)", "/"},
                                        {R"(\b)", "\b"},
                                        {R"(\r\n)", "\n"},
                                        {R"(\u0041)", "A"},
                                        {R"(\u00e9)", "\xC3\xA9"},
                                        {R"(\ud83d\ude00)", "\xF0\x9F\x98\x80"},
                                        {R"(\ud83d)", "\xEF\xBF\xBD"}}};
constexpr std::size_t common_pieces = 7;

struct Sample {
  std::string json;
  std::string text;
  std::vector<redact::Span> origins; ///< Of each byte of `text`.
  std::vector<redact::Span> strings;

  void add(Piece piece) {
    origins.insert(origins.end(), piece.text.size(), {json.size(), json.size() + piece.raw.size()});
    json += piece.raw;
    text += piece.text;
  }
};

Sample array_of_strings(std::mt19937& random) {
  Sample sample;
  const std::size_t kinds = 1 + (random() % pieces.size());
  const std::size_t longest = 1 + (random() % 200);
  const std::size_t sparseness = 1 + (random() % 20);
  for (std::string_view before = "["; sample.json.size() < 400; before = ",") {
    sample.add({before, before});
    sample.add({"\"", "\""});
    const std::size_t begin = sample.text.size();
    for (std::size_t left = random() % longest; left > 0; --left) {
      sample.add(pieces.at(random() % sparseness == 0 ? random() % kinds : 0));
    }
    sample.strings.push_back({begin, sample.text.size()});
    sample.add({"\"", "\""});
  }
  sample.add({"]", "]"});
  return sample;
}

std::vector<redact::Span> origins_in(const redact::View& view) {
  std::vector<redact::Span> origins(view.text().size() - 1);
  for (std::size_t at = 0; at < origins.size(); ++at) {
    origins[at] = view.origin({at, at + 1});
  }
  return origins;
}

} // namespace

TEST_CASE("a view of JSON has the decoded text, and knows where each byte came from") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  redact::View view;
  for (int round = 0; round < 1000; ++round) {
    const Sample sample = array_of_strings(random);
    CAPTURE(sample.json);
    view.read_json(sample.json, std::array{redact::Span{0, sample.json.size()}});
    REQUIRE(view.text() == sample.text + ";");
    REQUIRE(origins_in(view) == sample.origins);
    REQUIRE(std::ranges::all_of(
        sample.strings, [&](redact::Span string) { return string.empty() || view.scope_at(string.begin) == string; }));
  }
}

TEST_CASE("a nested view knows where each byte came from, and which offsets lie inside an escape") {
  const std::vector<std::string> parts{"\\n", "\\\"", "\\\\", "\\t", "\\x41", "\\u0041", "a"};
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    std::string text = "\\n";
    std::vector<redact::Span> origins{{0, 2}};
    for (int count = 0; count < 40; ++count) {
      const std::string& piece = parts[random() % parts.size()];
      for (auto times = piece == "a" ? random() % 80 : 1; times > 0; --times) {
        origins.push_back({text.size(), text.size() + piece.size()});
        text += piece;
      }
    }
    redact::View outer;
    redact::View nested;
    outer.read_text(text);
    REQUIRE(nested.read_nested(outer));
    REQUIRE(nested.text().size() == origins.size() + 1);
    INFO(text);
    for (std::size_t at = 0; at < origins.size(); ++at) {
      REQUIRE((nested.origin({at, at + 1}) == origins[at]));
      for (std::size_t offset = origins[at].begin; offset < origins[at].end; ++offset) {
        REQUIRE(nested.splits_escape(offset) == (offset > origins[at].begin));
      }
    }
  }
}

TEST_CASE("an opaque string is left empty, whatever escapes lie around it") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  redact::View view;
  for (int round = 0; round < 500; ++round) {
    Sample sample = array_of_strings(random);
    std::vector<std::size_t> opaque;
    for (std::size_t index = sample.strings.size(); index-- > 0;) {
      if (const redact::Span string = sample.strings[index]; random() % 3 == 0) {
        opaque.insert(opaque.begin(), index);
        sample.text.erase(string.begin, string.size());
        const auto first = sample.origins.begin() + static_cast<std::ptrdiff_t>(string.begin);
        sample.origins.erase(first, first + static_cast<std::ptrdiff_t>(string.size()));
      }
    }
    CAPTURE(sample.json, opaque);
    view.read_json(sample.json, std::array{redact::Span{0, sample.json.size()}}, opaque);
    REQUIRE(view.text() == sample.text + ";");
    REQUIRE(origins_in(view) == sample.origins);
  }
}

TEST_CASE("a view of JSON is valid UTF-8, wherever a broken character stands") {
  constexpr std::array<Piece, 6> beyond_ascii{{{"\xC3\xA9", "\xC3\xA9"},
                                               {"\xF0\x9F\x98\x80", "\xF0\x9F\x98\x80"},
                                               {R"(\u00e9)", "\xC3\xA9"},
                                               {"\xE2\x82", "??"},
                                               {"\xFF", "?"},
                                               {R"(\xe9)", "?"}}};
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  redact::View view;
  for (int round = 0; round < 2000; ++round) {
    Sample sample;
    const auto add_string = [&] {
      bool is_valid = true;
      sample.add({"\"", "\""});
      for (std::size_t left = random() % 3; left > 0; --left) {
        for (std::size_t filler = 1 + (random() % 150); filler > 0; --filler) {
          sample.add(pieces.at(random() % 10 == 0 ? random() % common_pieces : 0));
        }
        const Piece piece = beyond_ascii.at(random() % beyond_ascii.size());
        sample.add(piece);
        is_valid = is_valid && !piece.text.starts_with('?');
      }
      sample.add({"\"", "\""});
      return is_valid;
    };
    const bool has_opaque = random() % 2 == 0;
    sample.add({"[", "["});
    const bool first_is_valid = add_string();
    sample.text = has_opaque ? R"(["")" : sample.text;
    sample.add({",", ","});
    const bool second_is_valid = add_string();
    sample.add({"]", "]"});

    const bool is_exact = view.read_json(sample.json, std::array{redact::Span{0, sample.json.size()}},
                                         std::vector<std::size_t>(has_opaque ? 1 : 0));
    REQUIRE(view.text() == sample.text + ";");
    REQUIRE((has_opaque || is_exact == (first_is_valid && second_is_valid)));
  }
}

TEST_CASE("each kind of chunk finds and decodes the common escapes") {
  const EachChunkKind each_kind;
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    Sample sample;
    std::uint64_t starts = 0;
    while (sample.json.size() < text::chunk_bytes) {
      const Piece piece = pieces.at(sample.json.size() + 1 < text::chunk_bytes ? random() % common_pieces : 0);
      starts |= std::uint64_t{piece.raw.size() - 1} << sample.json.size();
      sample.add(piece);
    }
    const auto decode = [&]<typename Chunk>() {
      const Chunk chunk{sample.json.data()};
      const std::uint64_t found = text::common_escapes(chunk, text::escape_starts(chunk.equal('\\')));
      std::string out(text::chunk_bytes, '\0');
      text::unescape(chunk, found, out.data());
      return std::pair(found, out.substr(0, sample.text.size()));
    };
    CAPTURE(sample.json);
    REQUIRE(text::with_chunks(decode) == std::pair(starts, sample.text));
  }
}

} // namespace annals::test
