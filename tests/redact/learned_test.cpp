#include "redact/mask.hpp"
#include "support/chunk_kinds.hpp"
#include "support/engine.hpp"
#include "support/secrets.hpp"

namespace annals::test {
namespace {

std::string as_entry(const std::string& text) {
  return "[" + json_string(text) + "]\n";
}

std::set<std::string> tags_in(std::string_view text) {
  std::set<std::string> tags;
  redact::visit_masks(text, [&](std::string_view, std::string_view tag) { tags.emplace(tag); });
  return tags;
}

} // namespace

TEST_CASE("a value that was masked once is masked in every form, under its one tag") {
  const EachChunkKind each_kind;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    Engine engine({}, {}, true);
    const std::string value = password(seed);
    const Strings repeats = repeats_of(value);
    for (const std::string& repeat : repeats) {
      REQUIRE(engine.filtered(as_entry(repeat)) == as_entry(repeat));
    }
    const std::set<std::string> tag = tags_in(engine.filtered("DB_PASSWORD=" + value));
    REQUIRE(tag.size() == 1);
    for (const std::string& repeat : repeats) {
      // The indent moves the value to a different offset in its chunk.
      const std::string text = std::string(std::size_t{3} * seed, ' ') + "\n" + repeat;
      for (const std::string& output : {engine.filtered(as_entry(text)), engine.filtered(text)}) {
        INFO(repeat << "\ngave " << output);
        CHECK(tags_in(output) == tag);
        CHECK(!shows(output, value));
      }
    }
  }
}

TEST_CASE("nothing is learned from the piece of a line at which a long text is tried for a cut") {
  std::mt19937 random(3);
  for (int size = 24; size < 40; ++size) {
    Engine engine({}, {}, true);
    std::string input;
    while (input.size() < os::LineBlocks::default_block_bytes * 3 / 2) {
      input += expanded("next_page_token: {hex:" + std::to_string(size) + "}\n", random);
    }
    INFO(size);
    CHECK((engine.filtered(input) == input));
    CHECK(engine.learned.size() == 0);
  }
}

TEST_CASE("a sweep masks what a scan would, and passes over a block without a value") {
  const EachChunkKind each_kind;
  Engine engine({}, {}, true);
  engine.filtered("DB_PASSWORD=" + password());
  const auto no_rules = engine.rules.without_rules();
  redact::Redactor sweeper(*no_rules, engine.key, &engine.learned);
  const auto swept = [&](const std::string& block) {
    const std::string padded = block + std::string(redact::View::padding, ' ');
    const auto result = sweeper.sweep(std::string_view(padded).substr(0, block.size()), redact::Input::finished, {});
    return result ? result->text() : "unchanged";
  };
  for (std::size_t indent = 0; indent < 64; ++indent) {
    for (const std::string& repeat : repeats_of(password())) {
      const std::string text = std::string(indent, ' ') + "\n" + repeat;
      for (const std::string& block : {as_entry("first") + as_entry(text) + as_entry("last"), text}) {
        REQUIRE(swept(block) == engine.redactor.lines(block).text());
      }
    }
  }
  for (const std::string& repeat : repeats_of(password(2))) {
    CHECK(swept(as_entry(repeat)) == "unchanged");
  }
  CHECK(swept(as_entry("DB_PASSWORD=" + password(2))) == "unchanged");
}

TEST_CASE("a value is masked in the very entry that names it, before the name too") {
  Engine engine({}, {}, true);
  CHECK(engine(R"({"old":")" + password() + R"(","file":"SMTP_PASSWORD=)" + password() + "\"}") ==
        R"({"old":"[secret]","file":"SMTP_PASSWORD=[password]"})");
}

TEST_CASE("words, identifiers, placeholders and personal data are not learned") {
  for (const char* value :
       {"postgres", "administrator", "changeme123", "production2024", "correcthorsebattery", "password1234",
        "userAccountManager", "my_database_name_2", "sha256_digest_v2_base64", "Ed25519PrivateKey", "abcdef1234567890",
        "gpt-4o-mini-2024-07-18", "1772359200000", "Password-123!", "Meta-Llama-3-8B", "Base64String",
        "123456789012345678901234567890", "q7Zk2LmX9vRt4Example"}) {
    Engine engine({}, {}, true);
    engine(std::string("DB_PASSWORD='") + value + "'");
    CHECK(engine(std::string("it is ") + value) == std::string("it is ") + value);
  }
  Engine engine({.patterns = {{.name = "ticket", .kind = "ticket", .regex = {"ticket (\\w+)"}, .group = 1}}}, {}, true);
  CHECK(engine("x7Kq2mZp9Lw4@mail.org, 10.113.72.201, ticket " + password()) == "[email], [ipv4], ticket [ticket]");
  CHECK(engine.learned.size() == 0);
}

TEST_CASE("nearly every generated value is learned, whatever its alphabet") {
  std::mt19937 random(1);
  for (const char* shape :
       {"{alnum:16}", "{hex:32}", "{uuid}", "{url:24}", "{b64:43}=", "{upnum:32}", "{lownum:20}", "{lower:32}",
        "{digit:24}", "Ba{lower:8}{digit:2}!", "{alnum:8};{alnum:9}", "live_key_{alnum:24}"}) {
    const hash::Hmac key("a key");
    redact::LearnedValues learned(key);
    for (int round = 0; round < 500; ++round) {
      learned.learn(expanded(shape, random));
    }
    INFO(shape);
    CHECK(learned.size() >= 495);
  }
}

TEST_CASE(
    "another value with the same head is left alone, and so are a value that allow spares and a thread's own id") {
  const std::string value = password() + password(2);
  Engine engine({.allow = {{password(3)}}}, {}, true);
  engine("DB_PASSWORD=" + value);
  const std::string other = value.substr(0, 31) + "_";
  CHECK(engine(other) == other);
  CHECK(engine(value.substr(0, 9)) == value.substr(0, 9));
  CHECK(engine("(" + value.substr(0, 20) + "), and so on") == "([secret]), and so on");

  REQUIRE(engine.learned.learn(password(3)));
  CHECK(engine(password(3)) == password(3));

  std::mt19937 random(1);
  const std::string id = expanded("{uuid}", random);
  engine.redactor.begin_thread(id, "");
  CHECK(engine("SESSION_TOKEN=" + id + " " + id) == "SESSION_TOKEN=[secret] " + id);
}

TEST_CASE("the parts of a masked value that may be repeated alone are learned too") {
  std::mt19937 random(1);
  const std::string key_line = expanded("{b64:64}", random);
  for (const auto& [text, part] : std::vector<std::pair<std::string, std::string>>{
           {"Authorization: Basic " + base64("deploy:" + password()), password()},
           {token(), token().substr(4)},
           {"password: " + base64(password()), password()},
           {"Cookie: sid=" + password() + "; csrf=" + password(2), password(2)},
           {expanded("-----BEGIN PRIV{}ATE KEY-----\n{b64:64}\n", random) + key_line + "\n", key_line}}) {
    Engine engine({}, {}, true);
    engine(text);
    CHECK(engine("then " + part) == "then [secret]");
  }
}

TEST_CASE("a sweep leaves the masks that a scan with the value known would make") {
  const std::string value = password() + "!" + password(2).substr(0, 5);
  for (const std::string& text : {value + "@db.acme.io", value + "10.2.33.4", base64("kim@mail.org has " + value)}) {
    Engine engine({}, {}, true);
    const std::string stored = engine.filtered(as_entry(text));
    engine.learned.learn(value);
    const auto no_rules = engine.rules.without_rules();
    const std::string padded = stored + std::string(redact::View::padding, ' ');
    const auto swept = redact::Redactor(*no_rules, engine.key, &engine.learned)
                           .sweep(std::string_view(padded).substr(0, stored.size()), redact::Input::finished, {},
                                  [&] { return &engine.redactor; });
    CHECK((swept ? swept->text() : stored) == engine.filtered(as_entry(text)));
    CHECK(!shows(swept ? swept->text() : stored, value));
  }
}

TEST_CASE("a value of ten characters is found at any place, and the public part of a longer one is not") {
  Engine engine({}, {}, true);
  std::mt19937 random(1);
  const std::string account = expanded("{uuid}", random);
  engine("DB_PASSWORD=Maple2041!\nAPI_KEY=" + account + ":" + password());
  for (std::size_t indent = 0; indent < 8; ++indent) {
    CHECK(engine(std::string(indent, ' ') + "Maple2041!") == std::string(indent, ' ') + "[secret]");
  }
  CHECK(engine(account) == account);
}

TEST_CASE("a value that an earlier run has learned is found at the same places as a new one") {
  const EachChunkKind each_kind;
  const std::string value = GENERATE(password(), std::string("Maple2041!"));
  Engine first({}, {}, true);
  Engine later({}, {}, true);
  first("DB_PASSWORD=" + value);
  REQUIRE(later.learned.add(first.learned.from(0).at(0)));
  for (std::size_t indent = 0; indent < 4200; indent += indent % 2048 < 24 || indent % 2048 > 2020 ? 1 : 19) {
    const std::string before(indent, ' ');
    REQUIRE(first(before + value) == before + "[secret]");
    REQUIRE(later(before + value) == before + "[secret]");
    const std::string wrapped = before + value.substr(0, 9) + "\n" + value.substr(9);
    REQUIRE(first(wrapped) == later(wrapped));
  }
}

TEST_CASE("ten thousand values that share their head are each found") {
  Engine engine({}, {}, true);
  for (unsigned seed = 1; seed <= 10'000; ++seed) {
    engine.learned.learn(password() + password(seed));
  }
  REQUIRE(engine.learned.size() > 9'990);
  for (unsigned seed = 1; seed <= 10'000; seed += 499) {
    CHECK(engine.filtered(password() + password(seed)) ==
          "[REDACTED:secret:" + redact::tag_of(engine.key, password() + password(seed)) + "]");
  }
}

} // namespace annals::test
