#include "fuzz/targets.hpp"
#include "redact/entry_reader.hpp"
#include "support/chunk_kinds.hpp"
#include "support/sandbox.hpp"

namespace annals::test {
namespace {

/// What the entry is, by the decoded text alone.
std::string parsed_in_place(std::string_view line) {
  redact::View view;
  json::DecodedParser parser;
  const bool is_exact = view.read_json(line, std::array{redact::Span{0, line.size()}});
  const json::Json entry = is_exact ? parser.parse(view.text(), view.quotes()) : json::Json();
  return entry ? entry.minified() : "left to the parser";
}

} // namespace

TEST_CASE("a usual entry is parsed from its decoded text") {
  const EachChunkKind each_kind;
  const std::string line = R"({"a":[0,-12,1.5,true,false,null,{},[]],"":"","b\"":{"c":"x\n\\y\t"}})";
  CHECK(parsed_in_place(line) == line);
  CHECK(parsed_in_place(R"({ "a" : [ 1 , "\u00e9\/\r" ] })") == "{\"a\":[1,\"\xC3\xA9/\\r\"]}");
  std::string numbers = "{\"a\":[0";
  while (numbers.size() < 20'000) {
    numbers += ",[7]";
  }
  CHECK(parsed_in_place(numbers + "]}") == numbers + "]}");
}

TEST_CASE("an entry keeps the line ends that its view reads as LF") {
  redact::EntryReader entries;
  CHECK(entries.read("{\"a\":\"x\\r\\ny\"}\r\n")["a"].string() == "x\r\ny");
  REQUIRE(entries.view() != nullptr);
  CHECK(entries.view()->text() == "{\"a\":\"x\ny\"};");
}

TEST_CASE("the redactor reads a line as the parser does, with any fault at any place") {
  const EachChunkKind each_kind;
  const Strings faults{"",        "\"",
                       "\\",      "\\\"",
                       "\\\\",    "\\n",
                       "\\'",     "\\x41",
                       "\\033[",  "\\u0020",
                       "\\u2",    "\\ud83d",
                       "\\u007d", "\\r",
                       "\t",      "\x01",
                       "\xC3",    "\xA9",
                       " ",       ",",
                       ":",       ";",
                       "{",       "}",
                       "[",       "]",
                       "0",       "-",
                       ".",       "e1",
                       "null",    "};{",
                       "\\u0000", "\r",
                       "\x7F",    "+",
                       "\"\":",   "12345678901234567890"};
  const std::string line =
      R"({"type":"user","n":[0,-1,20.25,{},[[]]],"is":[true,false,null],"text":"a\"b\\\nc","":{"k":""}})";
  for (const std::size_t indent : {0U, 17U, 42U}) {
    for (std::size_t at = 0; at <= line.size(); ++at) {
      std::string lines;
      for (const std::string& fault : faults) {
        for (const std::size_t replaced : {0U, 1U}) {
          lines += std::string(line).replace(at, replaced, fault).insert(1, indent, ' ') + "\n";
        }
      }
      CAPTURE(indent, at);
      REQUIRE_NOTHROW(fuzz_targets().at("entries")(lines));
    }
  }
  for (const std::size_t depth : {62U, 63U, 64U, 65U, 1023U, 1024U}) {
    CHECK_NOTHROW(fuzz_targets().at("entries")("{\"a\":" + std::string(depth, '[') + std::string(depth, ']') + "}"));
  }
}

} // namespace annals::test
