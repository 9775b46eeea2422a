#include "support/engine.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

namespace annals::test {
namespace {

/// Puts a token in place of each TOKEN in `text`, and checks that `engine` masks those tokens and nothing else.
void check_masks(Engine& engine, const std::string& text) {
  CHECK(engine(replaced(text, "TOKEN", token())) == replaced(text, "TOKEN", "[github-token]"));
}

std::string private_key(std::string_view line_break, std::size_t lines = 3) {
  std::mt19937 random(4);
  const std::string gap(line_break);
  return expanded("-----BEGIN PRIV{}ATE KEY-----" + repeated(gap + "{b64:64}", lines) + gap +
                      "-----END PRIV{}ATE KEY-----",
                  random);
}

repo::RuleConfig with_pattern(const std::string& regex) {
  return {.patterns = {{.name = "own", .kind = "own", .regex = {regex, "pii.json"}, .group = 0}}};
}

} // namespace

TEST_CASE("a token is masked beside an escape, a delimiter or a colour code") {
  Engine engine;
  for (const char* text :
       {R"({"a":"x\nTOKEN\tTOKEN"})", R"({"TOKEN":1})", R"({"a":"\u001b[31mTOKEN\u001b[0m"})", "\x1B[1mTOKEN\x1B[0m\n",
        R"({"a":"?next=x%3DTOKEN%26y"})", R"({"a":"wordTOKEN"})", R"({"a" : [ "TOKEN" , { "b" : "TOKEN" } ] })",
        R"({"message":{"content":[{"type":"tool_result","content":"TOKEN"}]},"toolUseResult":{"stdout":"TOKEN"}})"}) {
    check_masks(engine, text);
  }
}

TEST_CASE("a token is masked in a damaged line, and the damage stays") {
  Engine engine;
  for (const std::string& text :
       {std::string(R"({"a":"cut \nTOKEN{"b":"TOKEN"})"), std::string(R"({"a":"TOKEN"}{"b":"\nTOKEN"})"),
        std::string(R"({"a":"\ud83d TOKEN","n":1e999,"m":123456789012345678901234567890})"),
        std::string("{\"a\":\"\xFF\xC3TOKEN\xE2\"}"), std::string(40, '\0') + R"({"a":"TOKEN"})",
        repeated("[", 2000) + "\"TOKEN\"" + repeated("]", 2000)}) {
    CHECK(replaced(engine.filtered(replaced(text, "TOKEN", token())), engine.filtered(token()), "TOKEN") == text);
    CHECK(!text::contains(engine.filtered(replaced(text, "TOKEN", token())), token()));
  }
}

TEST_CASE("tokens glued to one another leave nothing of either") {
  Engine engine;
  std::mt19937 random(5);
  const std::string aws = expanded("AK{}IA{upper:16}", random);
  const std::string npm = expanded("np{}m_{alnum:36}", random);
  for (const std::string& glued : {token(1) + token(2), aws + token(), token() + npm, repeated(aws, 2) + npm}) {
    const std::string output = engine(glued);
    CHECK(
        replaced(replaced(replaced(output, "[github-token]", ""), "[aws-access-key]", ""), "[npm-token]", "").empty());
  }
}

TEST_CASE("a token at the end of a 15 MB string is masked") {
  Engine engine;
  const std::string head = R"({"a":")" + repeated("some text\\n", 1'400'000);
  const bool masked = engine(head + token() + "\"}\n") == head + "[github-token]\"}\n";
  CHECK(masked);
}

TEST_CASE("the same value has the same tag however it is spelt, and another key gives another") {
  Engine engine;
  const std::string mask = engine.filtered(token());
  CHECK(engine.filtered("[\"\\u0067" + token().substr(1) + "\"]") == "[\"" + mask + "\"]");
  CHECK(engine.filtered("%67" + token().substr(1)) == mask);
  CHECK(engine.filtered(token(2)) != mask);
  CHECK(redact::Redactor(engine.rules, hash::Hmac("another key")).text(token()).text() != mask);
}

TEST_CASE("a private key is masked with its body, in every rendering") {
  Engine engine;
  CHECK(engine("a\n" + private_key("\n") + "\nb\n") == "a\n[private-key]\n\n\n\n\nb\n");
  CHECK(engine("a\r\n" + private_key("\r\n") + "\r\nb\r\n") == "a\r\n[private-key]\r\n\r\n\r\n\r\n\r\nb\r\n");
  CHECK(engine("[\"" + private_key("\\n") + "\"]") == R"(["[private-key]"])");
  CHECK(engine("[\"" + private_key("\\\\n") + "\"]") == R"(["[private-key]"])");
  CHECK(engine("[\"" + private_key("\\n    12\\t") + "\"]") == R"(["[private-key]"])");
  CHECK(engine("{\"lines\":[\"+" + private_key("\",\"+") + "\"]}") ==
        R"({"lines":["+[private-key]")" + repeated(R"(,"[private-key]")", 4) + "]}");
}

TEST_CASE("a key that spans lines is masked however the input arrives") {
  Engine engine;
  const std::string input = repeated("text\n", 20) + private_key("\n", 50) + "\nafter\n";
  for (const std::size_t piece : {1U, 7U, 64U, 1000U}) {
    CHECK(with_plain_masks(engine.filtered(input, piece)) ==
          repeated("text\n", 20) + "[private-key]" + repeated("\n", 52) + "after\n");
  }
}

TEST_CASE("a value is not parted from its name on the line before") {
  Engine engine;
  const std::string wrapped = "api_key: >-\n  " + token().substr(4);
  const std::size_t block = os::LineBlocks::default_block_bytes;
  for (const std::size_t lines : {std::size_t{0}, (block / 5) - 3, (block / 5) + 50}) {
    const std::string lead = repeated("text\n", lines);
    CHECK(engine(lead + wrapped) == lead + "api_key: >-\n  [secret]");
    CHECK(engine(lead + wrapped + " -----BEGIN " + "EC PRIVATE KEY-----\n" + repeated("aB3", 20) + "\n") ==
          lead + "api_key: >-\n  [secret] [private-key]\n\n");
  }
}

TEST_CASE("a masked number becomes a string, in an indented document too") {
  Engine engine;
  const std::string card = "4" + repeated("1", 15);
  CHECK(engine("{\"card\":" + card + ",\"n\":1}") == R"({"card":"[card-number]","n":1})");
  CHECK(with_plain_masks(engine.filtered("{\n  \"card\": " + card + "\n}\n", 3)) ==
        "{\n  \"card\": \"[card-number]\"\n}\n");
}

TEST_CASE("masking goes by span, so a look-alike on the same line is untouched") {
  Engine engine;
  CHECK(engine("9.9.9.9 1.2.3.4.9.9.9.9") == "[ipv4] 1.2.3.4.9.9.9.9");
  CHECK(engine("10.1.2.3_eth0 and 110.1.2.3.4.5") == "[ipv4]_eth0 and 110.1.2.3.4.5");
}

TEST_CASE("the caller's home and git identities are masked in every spelling") {
  Engine engine({},
                {.home = "/srv/people/kim.lee/", .git = {.names = {"Zoë Lee", "Mark"}, .emails = {"zoe@example.com"}}});
  CHECK(engine("/srv/people/kim.lee/src /SRV/people/KIM.lee -srv-people-kim-lee-src") == "~/src ~ ~-src");
  CHECK(engine("/srv/people/kim.leeson /backup/srv/people/kim.lee/x") == "/srv/people/kim.leeson /backup/~/x");
  CHECK(engine(R"(["\/srv\/people\/kim.lee\/x","by\nZo\u00eb Lee <zoe@example.com>"])") ==
        R"(["~\/x","by\n[git-name] <[email]>"])");
  CHECK(engine("Thanks Mark, I will mark the Markdown") == "Thanks [git-name], I will mark the Markdown");
  CHECK(engine(R"(["C:\\Users\\kim\\x","{\"p\":\"C:\\\\Users\\\\kim\\\\x\"}"])") == R"(["~\\x","{\"p\":\"~\\\\x\"}"])");
}

TEST_CASE("a match of any length is masked whole, and a pattern needs no keyword") {
  Engine engine(with_pattern("BEGIN-[a-z]+-END|[QZ]{9}"));
  CHECK(engine("<BEGIN-" + repeated("a", 300'000) + "-END> QZQZQZQZQ") == "<[own]> [own]");
  CHECK(engine("\xFF QZQZQZQZQ").ends_with(" [own]"));
}

TEST_CASE("a mask is never masked again, even by a pattern that matches its text") {
  Engine engine(with_pattern("REDACTED|[0-9a-f]{8}"));
  const std::string once = engine.filtered(token() + " 0123abcd");
  CHECK(with_plain_masks(once) == "[github-token] [own]");
  CHECK(engine.filtered(once) == once);
}

TEST_CASE("findings that outlast the rounds of masking refuse the text") {
  Engine engine(with_pattern(R"(^x|\]x)"));
  CHECK(engine("xx") == "[own][own]");
  CHECK_THROWS_AS(engine(repeated("x", 50)), Error);
}

// In quadratic time, each of these would take hours. tests/bench measures the growth.
TEST_CASE("a line of nothing but keywords is scanned to its end") {
  Engine engine;
  for (const char* word : {"ghp_",       "sk-",        "password=",
                           "password: ", "token",      "eyJ",
                           "://",        "a@",         "1.",
                           "aa:",        "/home/",     "-----BEGIN ",
                           "curl ",      "\\\\",       "%25",
                           "[REDACTED:", "Cookie: a=", "token=[",
                           "token=a,",   "cookie=!",   "phone,",
                           "ssn\\n",     "+1 ",        "A",
                           "$6$",        "/Users/A ",  "----END PRIVATE KEY----",
                           "'-a',",      "- -a\\n",    "kty:",
                           "{kty:",      "tokens=a,"}) {
    INFO(word);
    const bool reached = engine(fmt::format(R"({{"a":"{}","b":"{}"}})", repeated(word, 300'000), token()))
                             .ends_with(R"(","b":"[github-token]"})");
    CHECK(reached);
  }
}

TEST_CASE("a secret is known by a name in another string of its JSON entry") {
  Engine engine;
  for (const char* text :
       {R"({"command":["mysql","--password","VALUE"]})", R"({"api_keys":["VALUE","VALUE"],"n":"x"})",
        R"({"password":{"value":"VALUE"}})", R"({"env":[{"name": "DB_PASSWORD", "value": "VALUE"}]})"}) {
    CHECK(replaced(engine(replaced(text, "VALUE", "aB1cD2eF3gH4iJ5kL6mN7")), "[secret]", "[password]") ==
          replaced(text, "VALUE", "[password]"));
  }
  for (const char* text : {R"({"required":["password","username"]})", R"({"args":["--password","--verbose"]})",
                           R"({"password":{"type":"string1"}})"}) {
    CHECK(engine(text) == text);
  }
}

TEST_CASE("a secret that spans lines is masked wherever the blocks end") {
  Engine engine;
  std::mt19937 random(7);
  const std::string secrets = expanded("- name: DB_PASSWORD\n  value: s3cr3t99\ncurl x \\\n  -u kim:s3cr3t\n", random) +
                              private_key("\n", 200) + "\n{\n  \"password\": 12345678\n}\n";
  const std::string masked = engine(secrets);
  for (std::size_t lead = 0; lead < 24'000; lead += lead < 100 ? 10U : 331U) {
    const std::string before = repeated("a b\n", (os::LineBlocks::default_block_bytes - lead) / 4);
    const std::string after = repeated("c d\n", 4000);
    INFO(lead);
    REQUIRE((engine(std::string(before).append(secrets).append(after)) ==
             std::string(before).append(masked).append(after)));
  }
}

TEST_CASE("each of several indented documents stays valid") {
  Engine engine;
  CHECK(engine(repeated("text\n{\n  \"password\": 12345678\n}\n", 2)) ==
        repeated("text\n{\n  \"password\": \"[password]\"\n}\n", 2));
}

TEST_CASE("a mask takes whole characters, and a token cannot pose as a mask's kind") {
  Engine engine(with_pattern(R"(x\C)"));
  CHECK(engine(R"(["xé"])") == R"(["[own]"])");
  CHECK(!text::contains(engine.filtered("[REDACTED:" + token() + ":12345678]"), token().substr(4, 8)));
}

TEST_CASE("a home folder stays a tilde when the git name is the login") {
  Engine engine({}, {.home = "/home/kimberly", .git = {.names = {"kimberly"}}});
  CHECK(engine("/home/kimberly/src by kimberly") == "~/src by [git-name]");
}

} // namespace annals::test
