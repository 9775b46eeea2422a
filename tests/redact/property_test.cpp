#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"
#include "text/text.hpp"

#include <fmt/format.h>

#include <functional>

namespace annals::test {
namespace {

using Encoding = std::function<std::string(const std::string&)>;

std::string inside_json(const std::string& text) {
  const std::string string = json_string(text);
  return string.substr(1, string.size() - 2);
}

Encoding each_byte(const char* format, bool only_punctuation) {
  return [=](const std::string& text) {
    std::string result;
    for (const char c : text) {
      const bool kept = !text::is_ascii(c) || (only_punctuation && text::is_alnum(c));
      result += kept ? std::string(1, c) : fmt::format(fmt::runtime(format), static_cast<int>(c));
    }
    return result;
  };
}

/// Ways to write text inside a JSON string. Each encodes a text as it encodes its parts.
std::vector<Encoding> encodings() {
  const Encoding percent = each_byte("%{:02X}", true);
  const Encoding unicode = each_byte("\\u{:04x}", false);
  return {inside_json,
          unicode,
          percent,
          [](const std::string& text) { return replaced(inside_json(text), "/", "\\/"); },
          [](const std::string& text) { return inside_json(inside_json(text)); },
          [](const std::string& text) { return inside_json(inside_json(inside_json(inside_json(text)))); },
          [=](const std::string& text) { return inside_json(unicode(text)); },
          [=](const std::string& text) { return percent(inside_json(text)); },
          [=](const std::string& text) { return inside_json(unicode(percent(text))); }};
}

template <typename Items>
const auto& pick(const Items& items, std::mt19937& random) {
  return items[random() % items.size()];
}

std::vector<std::string> all_samples(std::vector<std::string> RuleSamples::* member,
                                     std::string_view without_rules = "") {
  std::vector<std::string> samples;
  for (const RuleSamples& rule : rule_samples()) {
    if (!text::is_listed(rule.id, without_rules)) {
      samples.insert(samples.end(), (rule.*member).begin(), (rule.*member).end());
    }
  }
  return samples;
}

/// Secrets, near misses and punctuation, thrown together.
class Noise {
public:
  explicit Noise(unsigned seed, std::string_view without_rules = "")
      : random_(seed), match_(all_samples(&RuleSamples::match, without_rules)) {}

  std::string text(std::string_view gap = "") {
    static const std::vector<std::string> bits{" ", " ", "\n",      "\t",  "\"",  "\\", "%", "=",
                                               ":", "é", "\x1B[0m", "\\n", "%20", "x",  "-"};
    std::string result;
    for (auto parts = random_() % 5; parts > 0; --parts) {
      result += Planted(pick(random_() % 2 == 0 ? match_ : spare_, random_), random_).text();
      result += gap.empty() ? pick(bits, random_) : std::string(gap);
    }
    return result;
  }

  std::string json(int depth) {
    const bool object = random_() % 2 == 0;
    std::string result = object ? "{" : "[";
    for (auto items = 1 + (random_() % 3); items > 0; --items) {
      result += object ? json_string(random_() % 4 == 0 ? "password" : text()) + ": " : "";
      const auto choice = random_() % (depth > 0 ? 5 : 3);
      if (choice < 3) {
        result += choice == 0 ? std::to_string(random_() % 1000) : json_string(text());
      } else {
        result += choice == 3 ? json(depth - 1) : json_string(json(depth - 1));
      }
      result += items > 1 ? "," : "";
    }
    return result + (object ? "}" : "]");
  }

private:
  std::mt19937 random_;
  std::vector<std::string> match_;
  std::vector<std::string> spare_ = all_samples(&RuleSamples::spare);
};

std::string structure_of(json::Json value) {
  std::string result = value.is_object() ? "{" : "[";
  for (const auto& member : value.members()) {
    result += structure_of(member.second);
  }
  for (const json::Json item : value.items()) {
    result += structure_of(item);
  }
  return result + (value.is_string() ? "s" : value.integer() ? value.minified() : "") + "]"; // NOLINT
}

/// Whether `output` is `input` with some parts replaced by masks and tildes.
bool only_masks_differ(std::string_view input, const std::string& output) {
  std::string rest = output;
  bool masked = false;
  while (true) {
    const std::size_t mask = std::min(rest.find("[REDACTED:"), rest.find('~'));
    const std::string kept = rest.substr(0, mask);
    if (mask == std::string::npos) {
      return masked ? input.ends_with(kept) : input == kept;
    }
    const std::size_t at = input.find(kept);
    if (at == std::string_view::npos || (!masked && at > 0)) {
      return false;
    }
    input.remove_prefix(at + kept.size());
    masked = true;
    rest.erase(0, (rest[mask] == '~' ? mask : rest.find(']', mask)) + 1);
  }
}

/// Marks what `rule` finds when it is tried at every place, with no prefilter and no skipping.
void mark_everywhere(const redact::Rule& rule, const redact::View& view, std::string& marks) {
  const std::string_view text = view.text();
  const auto mark = [&](redact::Span span) {
    std::fill_n(marks.data() + span.begin, span.empty() ? 0 : span.size(), '#');
  };
  const auto mark_found = [&](redact::Span hit) {
    if (rule.prefilter != nullptr && !rule.prefilter(text, hit)) {
      return;
    }
    const redact::Found found = rule.finder({view, rule, {0, text.size()}, text, hit});
    mark(found.span);
    std::ranges::for_each(found.more, mark);
  };
  for (std::size_t from = 0; rule.pattern && !rule.asks && from < text.size();) {
    auto match = rule.pattern->find(text, from, redact::Pattern::Anchor::none);
    from = match ? match->whole.begin + 1 : text.size();
    while (match) {
      mark(rule.accepts(text, *match) ? match->secret : redact::Span{});
      match = rule.further ? rule.further->find(text, match->whole.end, redact::Pattern::Anchor::start) : std::nullopt;
    }
  }
  for (std::size_t at = 0; rule.finder != nullptr && at < text.size(); ++at) {
    for (const std::string& keyword : rule.keywords) {
      if (text::starts_caseless(text.substr(at), keyword)) {
        mark_found({at, at + keyword.size()});
      }
    }
    constexpr std::array<std::string_view, 7> hit_bytes{
        "@", "0123456789", ":", ":-", "0123456789", "0123456789", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ -"};
    if (rule.shape && text::is_one_of(text[at], hit_bytes.at(static_cast<std::size_t>(*rule.shape)))) {
      mark_found({at, at + 1});
    }
  }
}

} // namespace

TEST_CASE("a planted secret survives no encoding, and the bytes around it are unchanged") {
  const EachChunkKind each_kind;
  Engine engine;
  std::mt19937 random(10);
  const std::vector<std::string> leads{"", "line\n", "column\t", "a b ", "\x1B[32m", "é "};
  const std::string frame =
      GENERATE(R"({"a":"@@"})", R"({"@@":null})", R"([1,{"b":["@@"]}])", R"({"cut":{"a":"@@"}{"b":1})");
  for (const std::string& sample : all_samples(&RuleSamples::match)) {
    for (const Encoding& encode : encodings()) {
      const Planted planted(sample, random);
      const std::string before = frame.substr(0, frame.find("@@")) + encode(pick(leads, random) + planted.before);
      const std::string after = encode(planted.after + "\nnext") + frame.substr(frame.find("@@") + 2);
      const std::string input =
          before + encode(planted.secret) + after; // NOLINT(performance-inefficient-string-concatenation)
      const std::string output = engine(input);
      INFO(input << "\ngave " << output);
      const bool kept =
          output.starts_with(before) && output.ends_with(after) && output.size() > before.size() + after.size();
      const std::string mask = kept ? output.substr(before.size(), output.size() - before.size() - after.size()) : "";
      CHECK((mask == "~" || (mask.starts_with('[') && mask.find(']') == mask.size() - 1)));
    }
  }
}

TEST_CASE("valid JSON keeps its structure, only masks differ, and redacting twice equals redacting once") {
  Engine engine;
  Noise noise(11);
  json::Parser parser;
  std::size_t changed = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::string input = noise.json(2) + "\n";
    const std::string output = engine.filtered(input);
    INFO(input << "gave " << output);
    const std::string structure = structure_of(parser.parse(input));
    REQUIRE(structure_of(parser.parse(output)) == structure);
    REQUIRE(only_masks_differ(input, output));
    REQUIRE(engine.filtered(output) == output);
    changed += output != input ? 1U : 0U;
  }
  CHECK(changed > 500);
}

TEST_CASE("plain text keeps its lines, and redacting twice equals redacting once") {
  Engine engine;
  Noise noise(12);
  for (int round = 0; round < 2000; ++round) {
    const std::string input = noise.text();
    const std::string output = engine.filtered(input);
    INFO(input << "\ngave " << output);
    REQUIRE(text::count_newlines(output) == text::count_newlines(input));
    REQUIRE(engine.filtered(output) == output);
  }
}

TEST_CASE("a string may begin or end anywhere in a rule's sample") {
  Engine engine;
  std::mt19937 random(1);
  for (const auto member : {&RuleSamples::match, &RuleSamples::spare}) {
    for (const std::string& sample : all_samples(member)) {
      const std::string whole = Planted(sample, random).text().substr(0, 200);
      std::string input;
      for (std::size_t cut = 0; cut < whole.size(); ++cut) {
        if (!text::continues_character(whole[cut])) {
          input += fmt::format("[{},{}]\n", json_string(whole.substr(cut)), json_string(whole.substr(0, cut)));
        }
      }
      INFO(whole);
      const std::string output = engine.filtered(input);
      REQUIRE(engine.filtered(output) == output);
    }
  }
  CHECK(engine(R"(["pass', 'x"])") == R"(["pass', 'x"])");
}

TEST_CASE("a mask stays whole wherever it stands in a rule's sample") {
  Engine engine;
  std::mt19937 random(2);
  const std::string mask = "[REDACTED:secret:5c415fcc]";
  const auto after_flag = [](const std::string& text) { return fmt::format("[\"-a\",{}]\n", json_string(text)); };
  for (const std::string& sample : all_samples(&RuleSamples::match)) {
    const std::string whole = Planted(sample, random).text().substr(0, 120);
    std::string input;
    for (std::size_t cut = 0; cut < whole.size(); ++cut) {
      if (!text::continues_character(whole[cut])) {
        input += after_flag(std::string(whole).insert(cut, mask));
      }
    }
    const std::string output = engine.filtered(input);
    for (const std::string_view line : text::split(output, '\n')) {
      INFO(line);
      REQUIRE((line.empty() || text::contains(line, mask)));
    }
  }
  const std::string list = after_flag("-" + mask + " x");
  CHECK(engine.filtered(list) == list);
}

TEST_CASE("the prefiltered engine agrees with trying every rule at every place") {
  const EachChunkKind each_kind;
  Engine engine;
  redact::Scanner scanner(engine.rules, engine.key);
  Noise noise(13, "argument-list object-of-secrets"); // Those are found in a respelled text.
  std::size_t marked = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string input = noise.text(round % 2 == 0 ? " " : " ,\n") + " ,"; // No token is cut short or wrapped.
    std::erase_if(input, [](char c) { return c == '\\' || c == '%'; });   // One layer only.
    redact::View view;
    view.read_text(input);
    std::string expected(view.text());
    for (const redact::Rule& rule : engine.rules.compiled().rules) {
      mark_everywhere(rule, view, expected);
    }
    std::string found(view.text());
    for (const redact::Finding& finding : scanner.scan(view)) {
      std::fill_n(found.data() + finding.span.begin, finding.span.size(), '#');
    }
    INFO(input);
    REQUIRE(found == expected);
    marked += found != view.text() ? 1U : 0U;
  }
  CHECK(marked > 400);
}

TEST_CASE("a secret that spans damaged lines of a transcript is masked wherever a block ends") {
  Engine engine;
  const std::string entry = claude({});
  for (const char* lead : {"- name: DB_PASSWORD\n  value: ", "password: |\n  ", "\"password\":\n  "}) {
    for (const std::string& around : {entry + entry, repeated("plain text\n", 1000)}) {
      const std::string input = fmt::format("{0}{1}\"swordfish{2}\"\n{0}", around, lead, 2077);
      for (std::size_t block_bytes = around.size(); block_bytes < around.size() + 50; block_bytes += 3) {
        os::LineBlocks blocks(reader_of(input), block_bytes);
        std::string output;
        engine.redactor.stream(blocks, redact::Input::transcript,
                               {.on_block = [&](std::string_view, const auto& block) { output += block.text(); }});
        INFO(lead << block_bytes);
        REQUIRE(!text::contains(output, "swordfish"));
        REQUIRE((output == engine.filtered(input)));
      }
    }
  }
}

} // namespace annals::test
