#include "support/engine.hpp"
#include "support/sandbox.hpp"
#include "json/json.hpp"
#include "json/writer.hpp"

namespace annals::test {

TEST_CASE("the parser accepts what the harnesses' parsers accept, and nothing broken") {
  json::Parser parser;
  for (const char* text : {R"({"k":"v","a":"\ud83d"})", "{\"k\":\"v\",\"a\":\"\xFF\"}", R"({"k":"v","n":-1e999})",
                           R"({"k":"v","n":123456789012345678901234567890})", "\xEF\xBB\xBF{ \"k\": \"v\" }\r\n"}) {
    CHECK(parser.parse(text)["k"].string() == "v");
  }
  for (const char* text :
       {"", "12", R"({"a":1}{"b":2})", R"({"a":"x})", R"({"a":01})", "[01e999]", "[1.e999]", "[-.5e999]"}) {
    CHECK(!parser.parse(text));
  }
  CHECK(parser.parse(repeated("[", 1024) + repeated("]", 1024)).is_array());
  CHECK(!parser.parse(repeated("[", 1026) + repeated("]", 1026)));
}

TEST_CASE("each member is found at the top as it is further down, and the first of two counts") {
  std::string object = R"({"":0,"k7":7)";
  for (int number = 0; number < 200; ++number) {
    object += fmt::format(R"(,"k{}":{})", number, number == 7 ? -1 : number);
    json::Parser top;
    json::Parser nested;
    for (const json::Json json : {top.parse(object + "}"), nested.parse("[" + object + "}]").items().at(0)}) {
      REQUIRE(json[fmt::format("k{}", number)].integer() == number);
      REQUIRE(json[""].integer() == 0);
      REQUIRE(!json[fmt::format("j{}", number)]);
    }
  }
}

TEST_CASE("JSON that is handed on in pieces is the same JSON") {
  static std::string handed_on;
  const Strings items(30'000, "item");
  json::Writer json([](std::string_view piece) { handed_on += piece; });
  json.value(items);
  CHECK(!handed_on.empty());
  CHECK((handed_on + json.text() == "[" + repeated(R"("item",)", items.size() - 1) + R"("item"])"));
}

TEST_CASE("written JSON is valid UTF-8 without raw control characters") {
  json::Writer json;
  json.object([&] { json.field("a\"", "\x1B\n\xFF\xC2\x9B\xC3\xA9").nullable("b", "").field("c", Strings{"[", ":"}); });
  CHECK(json.text() == R"({"a\"":"\u001b\u000a\ufffd\u009bé","b":null,"c":["[",":"]})");
}

TEST_CASE("each kind of value is read as itself and as no other") {
  json::Parser parser;
  const std::vector<json::Json> items =
      parser.parse(R"([-3, 7, 18446744073709551615, 1.5, true, false, null, "a\u0000b", [[1], 2], {"k": []}])").items();
  std::string kinds;
  for (const json::Json item : items) {
    kinds += fmt::format("{}{}{}{}{}{} ", item.integer() ? "i" : "", item.count() > 0 ? "c" : "",
                         item.boolean() ? "b" : "", item.is_null() ? "n" : "", item.is_string() ? "s" : "",
                         item.items().size() + item.members().size());
  }
  REQUIRE(kinds == "i0 ic0 c0 0 b0 b0 n0 s0 2 1 ");
  CHECK(items[0].integer() == -3);
  CHECK(items[2].count() == UINT64_MAX);
  CHECK((items[4].boolean() == true && items[5].boolean() == false));
  CHECK(items[7].string() == std::string_view("a\0b", 3));
  CHECK(items[8].minified() == "[[1],2]");
  CHECK(items[9]["k"].items().empty());
  CHECK(!items[8]["k"]["k"]);
}

TEST_CASE("a number whose bits spell a token is not taken for one") {
  for (const char token : std::string_view(R"("{}[]lud)")) {
    const std::uint64_t number = static_cast<std::uint64_t>(token) << 56U;
    json::Parser parser;
    const json::Json json =
        parser.parse(fmt::format(R"({{"a":{0},"b":[{0},"x",{{"n":{0},"deep":"y"}}],"c":"z"}})", number));
    const std::vector<json::Json> items = json["b"].items();
    REQUIRE(items.size() == 3);
    CHECK(items[0].count() == number);
    CHECK(json.members().size() == 3);
    CHECK(json.ordinals_of({json["c"], items[1], items[2]["deep"]}) == std::vector<std::size_t>{2, 5, 7});

    constexpr std::array<std::string_view, 2> keys{"c", "deep"};
    const auto is_deep_y = [](std::size_t index, json::Json value) { return index == 1 && value.string() == "y"; };
    const auto is_z = [](std::size_t /*index*/, json::Json value) { return value.string() == "z"; };
    CHECK(json.may_have_member(keys, is_deep_y));
    CHECK(json.may_have_member(keys, is_z));
    CHECK(!json["b"].may_have_member(keys, is_z));
  }
}

TEST_CASE("picking several members gives what looking each up gives") {
  json::Parser parser;
  const json::Json object = parser.parse(R"({"b":{"a":0},"ab":1,"a":[2],"":3,"b":4})");
  const auto [a, b, unnamed, missing] = object.pick("a", "b", "", "c");
  CHECK(a.minified() == "[2]");
  CHECK(b.minified() == R"({"a":0})");
  CHECK(unnamed.integer() == 3);
  CHECK(!missing);
  CHECK(!a.pick("a")[0]);
  CHECK(!missing.pick("a")[0]);
}

TEST_CASE("a number on a line that needs mending is given as it was written") {
  json::Parser parser;
  const std::string numbers = "[100000000000000000000,1790000000000000123,-9223372036854775808,18446744073709551615,"
                              "-9223372036854775809,0.5,1e999,2.0,\"9e999\"]";
  const json::Json parsed = parser.parse(R"({"cut":"\ud83d","n":)" + numbers + "}");
  CHECK(parsed["n"].minified() == numbers);
  CHECK(!parsed["n"].items().at(0).integer());
  CHECK(parsed["n"].items().at(1).integer() == 1790000000000000123);
  CHECK(parser.parse("[0.0]").minified() == "[0.0]");
  CHECK(!parser.parse("[000000000000000000000000001]"));
}

TEST_CASE("a minified value has no space outside its strings, and the short escapes inside") {
  json::Parser parser;
  CHECK(parser.parse(R"({ "a\n" : [ true, false, null, { }, [ ], "\u0001\"\\\/\té" ], "b" : -1 })").minified() ==
        R"({"a\n":[true,false,null,{},[],"\u0001\"\\/\té"],"b":-1})");
}

} // namespace annals::test
