#include "fuzz/targets.hpp"

#include "fuzz/input.hpp"
#include "harness/claude_code/tasks/message.hpp"
#include "harness/evidence.hpp"
#include "harness/opaque.hpp"
#include "index/event_reader.hpp"
#include "index/stream_index.hpp"
#include "index/usage_scanner.hpp"
#include "migrate/abcd_record.hpp"
#include "os/lines_backward.hpp"
#include "os/zstd_frame.hpp"
#include "query/agent/cursor.hpp"
#include "query/page/pager.hpp"
#include "redact/redactor.hpp"
#include "text/text.hpp"
#include "json/abridge.hpp"
#include "json/salvage.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include <unistd.h>

namespace annals::test {
namespace {

class Memory final : public os::ByteSource {
public:
  explicit Memory(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read_at(std::uint64_t offset, char* out, std::size_t size) override {
    return offset < bytes_.size() ? bytes_.copy(out, size, offset) : 0;
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }

private:
  std::string_view bytes_;
};

struct ScratchFile {
  fs::path path = fs::temp_directory_path() / ("annals-fuzz-" + std::to_string(::getpid()));

  explicit ScratchFile(std::string_view bytes) { os::File::create(path).write(bytes); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { ::unlink(path.c_str()); }
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text::take_line(text));
  }
  return lines;
}

void walk_lines(std::string_view input) {
  const std::size_t block_bytes = 1 + take_byte(input);
  const std::vector<std::string_view> lines = lines_of(input);
  Memory text(input);
  os::LineBlocks forward(text, 0, os::to_the_end, block_bytes);
  os::LinesBackward backward(text, input.size(), block_bytes);
  thread_local json::Parser parser;
  std::string buffer;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = forward.next_line();
    promise(line == lines[at], "the forward walker gives each line");
    promise(backward.previous() == lines[lines.size() - 1 - at], "the backward walker gives each line");
    if (parser.parse(line, true)) {
      promise(static_cast<bool>(parser.parse(json::abridged(line, buffer), true)), "an abridged entry parses");
    }
    for (const std::string_view object : json::objects_in_damaged_line(line)) {
      promise(object.starts_with('{') && object.ends_with('}'), "what is salvaged has an object's ends");
    }
  }
  promise(forward.next_line().empty() && backward.previous().empty(), "the walkers end");
  promise(std::cmp_equal(text::count_newlines(input), std::ranges::count(input, '\n')), "newlines are counted");
}

void read_entries(std::string_view input) {
  thread_local json::Parser parser;
  thread_local redact::EntryReader entries;
  for (const std::string_view line : lines_of(input)) {
    const json::Json expected = parser.parse(line);
    const json::Json entry = entries.read(line);
    promise(!entry == !expected, "the redactor and the parser take the same lines for entries");
    promise(!entry || entry.minified() == expected.minified(), "the redactor and the parser read an entry alike");
  }
}

void redact_text(std::string_view input) {
  static const hash::Hmac key("a key for tests");
  static const redact::RuleSet rules({}, [] { return redact::Caller(); });
  static redact::Redactor redactor(rules, key);
  thread_local json::Parser parser;
  const auto filtered = [](std::string_view text, std::size_t block_bytes,
                           redact::Input kind = redact::Input::document) {
    Memory source(text);
    os::LineBlocks blocks(source, 0, os::to_the_end, block_bytes);
    std::string output;
    redactor.stream(blocks, kind,
                    {.on_block = [&](std::string_view, const redact::Redacted& block) { output += block.text(); }});
    return output;
  };
  constexpr std::size_t whole = std::size_t{16} << 10;
  const std::size_t block_bytes = 1 + take_byte(input);
  std::string output;
  if (!accepted([&] { output = filtered(input, whole); })) {
    return;
  }
  const std::vector<std::string_view> before = lines_of(input);
  const std::vector<std::string_view> after = lines_of(output);
  promise(text::count_newlines(input) == text::count_newlines(output), "no line is added or lost");
  for (std::size_t at = 0; at < after.size(); ++at) {
    promise(!parser.parse(before[at]) || parser.parse(after[at]), "JSON stays JSON");
  }
  promise(filtered(output, whole) == output, "a second pass finds nothing");
  // Not for a document, in which a short block stands for a pause.
  accepted([&] {
    promise(filtered(input, block_bytes, redact::Input::finished) == filtered(input, whole, redact::Input::finished),
            "the size of a transcript's blocks does not matter");
  });
}

/// A record whose checksums hold, but whose numbers may be false.
std::string forged_record(std::string_view input) {
  store::RecordInfo info{.id = "r", .kind = "transcript", .harness = "claude-code", .session_id = "s"};
  info.lines = take_byte(input);
  const bool is_growing = info.lines % 2 == 1; // A row without text then stands for a trailer.
  std::vector<store::Frame> frames;
  std::string file;
  while (!input.empty()) {
    const std::size_t lie = take_byte(input);
    const std::size_t size = take_byte(input);
    const std::string_view text = input.substr(0, size);
    input.remove_prefix(text.size());
    const std::string_view stored = os::compress_frame(text);
    store::Frame& frame = frames.emplace_back(store::Frame::of(stored, text));
    frame.newlines = lie % 8 == 1 ? static_cast<std::uint32_t>(lie / 8) : frame.newlines;
    frame.bytes = lie % 8 == 2 ? static_cast<std::uint32_t>(lie / 8) : frame.bytes;
    info.bytes += frame.bytes;
    file += stored;
  }
  file += store::trailer_of(info, {}, frames, is_growing ? store::Form::growing : store::Form::packed);
  return is_growing ? store::commit_mark(store::commit_mark_bytes + file.size()) + file : file;
}

/// Pages backwards to the head. Returns the entries, newest first.
std::vector<std::string> paged(const store::Transcript& transcript, std::uint64_t limit) {
  constexpr std::size_t block_bytes = 200;
  std::vector<std::string> entries;
  for (PageRequest request{.limit = limit};;) {
    const Page page = query::page::page_of(transcript, request, {.block_bytes = block_bytes});
    for (const PageEntry& entry : page.entries | std::views::reverse) {
      entries.push_back(entry.line);
    }
    if (!page.has_more || entries.size() > transcript.text().size()) {
      return entries;
    }
    request.before = page.cursor;
  }
}

void read_record(std::string_view input) {
  const bool forge = take_byte(input) % 2 == 1;
  if (const auto info = store::RecordInfo::from_json(input)) {
    promise(store::RecordInfo::from_json(info->to_json()).has_value(), "metadata can be read again");
  }
  const ScratchFile file(forge ? forged_record(input) : std::string(input));
  accepted([&] {
    const auto salvaged = store::Record::salvage(os::File::open(file.path));
    os::LineBlocks blocks(*salvaged);
    std::size_t bytes = 0;
    for (std::string_view block = blocks.next(); !block.empty(); block = blocks.next()) {
      bytes += block.size();
    }
    promise(bytes == salvaged->size(), "what is left has the size that it states");
    std::ignore = salvaged->after_newlines(salvaged->newlines_before(bytes / 2));
    paged(store::Transcript(os::File::open(file.path), {.is_record = true}), 3);
    store::Record::open(file.path).check();
  });
}

void follow_cursors(std::string_view input) {
  const std::uint64_t limit = 1 + (take_byte(input) % 4);
  std::string_view cursor = text::take_line(input);
  cursor = cursor.substr(0, cursor.find('\n'));
  const std::string sealed = fmt::format("a{}{}", hash::Sha256().part("s").update(cursor).hex(8), cursor);
  if (query::agent::AgentCursor read("s"); read.read(cursor) || read.read(sealed)) {
    query::agent::AgentCursor again("s");
    promise(again.read(read.text()) && again.text() == read.text(), "an agent's cursor can be read again");
  }
  const store::Transcript transcript(std::make_unique<Memory>(input));
  std::vector<std::string> entries;
  for (model::Entries forward(transcript.text(), 0, os::to_the_end, 200); const auto entry = forward.next();) {
    entries.emplace(entries.begin(), entry->line);
  }
  promise(paged(transcript, limit) == entries, "pages hold each entry once");
  accepted([&] {
    const Page page = query::page::page_of(transcript, {.limit = limit, .before = std::string(cursor)});
    promise(page.entries.size() <= limit, "a page keeps to its limit");
  });
}

void read_abcd(std::string_view input) {
  const ScratchFile file(input);
  accepted([&] {
    migrate::AbcdRecord record(file.path);
    record.check();
    promise(record.resembles_record() && record.source_hash().size() == 32, "a good header has a hash");
    promise(record.body()->size() < input.size(), "the body lies after the header");
    record.set("session_id", "other");
    promise(record["session_id"] == "other", "a key can be set");
  });
}

void read_events_as(const harness::Harness& harness, std::string_view input, const model::Identity& identity) {
  thread_local json::Parser parser;
  index::UsageScanner scanner(harness);
  harness::claude_code::MessageReader messages(true);
  model::Outline outline;
  index::StreamIndex stream_index;
  stream_index.add(input, harness);
  index::HindsightScanner hindsight(harness, input.size() % 2 == 0);
  std::uint64_t offset = 0;
  for (const std::string_view line : lines_of(input)) {
    scanner.add_line(line);
    offset += line.size();
    if (const json::Json entry = parser.parse(line)) {
      messages.add(entry, 0, line.size());
      hindsight.add({line, offset - line.size(), entry});
      promise(harness.format.knows(entry) || !harness.format.recognises(entry), "a format knows what it recognises");
      harness.format.outline(entry, identity, outline);
      std::ignore = std::tuple(harness.events_of(entry), harness.marker_of(entry), harness::opaque_strings(entry),
                               harness.sub_agents.sidechain_of(entry));
      promise(harness.chains == nullptr || parser.parse(harness.chains->with_offset(line, 1)), "a link stays JSON");
    }
  }
  messages.finish();
  const model::Hindsight found = hindsight.draft().finish();
  for (const std::vector<std::uint64_t>& bounds : {found.hidden, found.undone, found.failed}) {
    promise(bounds.size() % 2 == 0 && std::ranges::is_sorted(bounds) && (bounds.empty() || bounds.back() <= offset),
            "hindsight has ordered stretches of the transcript");
  }
  for (const model::Usage& usage : {scanner.usage(), scanner.usage().summary()}) {
    promise(model::Usage::unpacked(usage.packed(), true).packed() == usage.packed(), "usage can be read again");
  }
  const std::string row = index::StreamIndex::from_json(stream_index.to_json()).to_json();
  promise(index::StreamIndex::from_json(row).to_json() == row, "a stream index can be read again");
}

void read_events(std::string_view input) {
  json::Parser parser;
  model::Evidence evidence;
  harness::gather_lines(input, parser, evidence);
  const model::Identity identity = harness::identify(evidence, "/projects/p/s.jsonl");
  promise(identity.is_refused() || model::is_fit_id(identity.session_id), "an identity is fit or refused");
  for (const harness::Harness* harness : harness::harnesses()) {
    read_events_as(*harness, input, identity);
  }
}

} // namespace

const std::map<std::string_view, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string_view, FuzzTarget> targets{
      {"lines", walk_lines},       {"redactor", redact_text},     {"record", read_record},
      {"cursors", follow_cursors}, {"abcd", read_abcd},           {"events", read_events},
      {"rows", read_rows},         {"documents", read_documents}, {"requests", answer_requests},
      {"queries", answer_queries}, {"entries", read_entries},     {"indexes", read_indexes}};
  return targets;
}

} // namespace annals::test
