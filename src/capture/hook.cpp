#include "capture/hook.hpp"

#include "corpus/destination.hpp"
#include "corpus/shelf.hpp"
#include "io/text.hpp"
#include "transcript/hook_input.hpp"

#include <chrono>
#include <thread>

namespace annals::capture {
namespace {

using namespace std::chrono_literals;

/// Enough for another hook to finish, and far inside the 1.5 s that Claude Code may allow.
constexpr auto patience = 500ms;
constexpr auto pause = 25ms;
/// So many left sessions are made up for at a time, to keep the hook short.
constexpr std::size_t max_made_up = 16;
constexpr std::size_t max_path_bytes = 4096;

struct Busy : std::exception {};

/// The transcripts that hooks have had to leave: a file for each, which holds its path. They are kept for each
/// checkout, since another of the same repository may have other rules.
class Arrears {
public:
  Arrears(const store::Home& home, const fs::path& checkout)
      : folder_(home.cache() / ("left-" + io::Sha256().update(checkout.native()).hex(32))) {}

  std::vector<fs::path> take() {
    std::vector<fs::path> transcripts;
    for (const std::string& name : io::names_in(folder_)) {
      if (taken_.size() < max_made_up) {
        taken_.emplace(folder_ / name, io::FileStamp::at(folder_ / name));
        transcripts.emplace_back(io::read_small_file(folder_ / name, max_path_bytes).value_or(""));
      }
    }
    return transcripts;
  }

  /// Keeps one that was left again meanwhile.
  void settle() const {
    for (const auto& [note, stamp] : taken_) {
      if (io::FileStamp::at(note) == stamp) {
        io::remove_file(note);
      }
    }
  }

  void add(const fs::path& transcript, const corpus::Destination& destination) const {
    if (!redact::Redactor(destination.rules(), destination.tag_key()).finds_secret(transcript.native())) {
      io::make_private_directories(folder_);
      io::File::create(folder_ / destination.tag_key().hex(transcript.native())).write(transcript.native());
    }
  }

private:
  fs::path folder_;
  std::map<fs::path, io::FileStamp> taken_;
};

void add_session(const fs::path& transcript, unsigned workers, std::vector<fs::path>& sources) {
  if (std::error_code ignored; !fs::exists(transcript, ignored)) {
    return;
  }
  sources.push_back(transcript);
  try {
    const corpus::Shelf session = corpus::shelf_of({.session = transcript, .workers = workers, .only_recent = true});
    for (const corpus::Thread& thread : session.threads) {
      if (std::error_code ignored; !fs::is_symlink(thread.target.path, ignored)) {
        sources.push_back(thread.target.path);
        if (const fs::path more = thread.author().agent_folder(thread.target.path);
            fs::is_directory(fs::symlink_status(more, ignored))) {
          sources.push_back(more);
        }
      }
    }
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): ingest says what is wrong with it
  }
}

std::optional<IngestReport> ingest_unless_busy(IngestOptions options) {
  options.on_wait = [] { throw Busy(); };
  for (const auto deadline = std::chrono::steady_clock::now() + patience;
       std::chrono::steady_clock::now() < deadline;) {
    try {
      return ingest(options);
    } catch (const Busy&) {
      std::this_thread::sleep_for(pause);
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<IngestReport> run_hook(std::string_view input, const fs::path& into, unsigned workers) {
  io::JsonParser parser;
  const io::Json json = parser.parse(input);
  if (!json.is_object()) {
    throw Error("unsupported-input", "stdin must hold the JSON object that a harness gives its hooks");
  }
  std::vector<fs::path> named = transcript::transcripts_in_hook_input(json);
  std::ranges::transform(named, named.begin(), [](const fs::path& path) { return fs::absolute(path); });
  const store::Home home({});
  Arrears arrears(home, repo::Checkout::require(into).root);
  std::vector<fs::path> transcripts = arrears.take();
  transcripts.insert(transcripts.end(), named.begin(), named.end());

  IngestOptions options{.into = into, .workers = workers};
  for (const fs::path& transcript : transcripts) {
    if (std::ranges::count(options.sources, transcript) == 0) {
      add_session(transcript, workers, options.sources);
    }
  }
  std::optional<IngestReport> report = options.sources.empty() ? IngestReport() : ingest_unless_busy(options);
  if (report && std::ranges::count(report->failed, "write-failed", &IngestReport::Failed::reason) == 0) {
    arrears.settle();
  } else if (!report) {
    const corpus::Destination destination(into, home, true);
    for (const fs::path& transcript : named) {
      arrears.add(transcript, destination);
    }
  }
  return report;
}

} // namespace annals::capture
