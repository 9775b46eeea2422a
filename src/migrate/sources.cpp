#include "migrate/sources.hpp"

#include "io/text.hpp"
#include "io/tree.hpp"
#include "migrate/abcd_record.hpp"
#include "migrate/composite.hpp"

#include <fmt/format.h>

#include <limits>

namespace annals::migration {
namespace {

using Form = Source::Form;

constexpr std::size_t min_key_digits = 7;

bool is_marker(const fs::path& path) {
  return path.parent_path().filename() == "forgotten" && store::is_session_key(path.filename().native());
}

class Owners {
public:
  Owners(const Options& options, const corpus::Destination& destination)
      : adopt_(options.adopt), destination_(destination) {}

  void place(Source& source) {
    if (is_root(source.root_commit)) {
      return;
    }
    for (const std::string& key : adopt_) {
      if (key == source.root_commit || (key.size() >= min_key_digits && io::starts_caseless(source.root_commit, key))) {
        source.adopted = true;
        used_.insert(key);
      }
    }
    if (!source.adopted) {
      source.refuse("owned-elsewhere", fmt::format("{0} is no root commit of the destination; to take it all the same, "
                                                   "add --adopt {0}",
                                                   source.root_commit));
    }
  }

  void add_notices(Report& report) const {
    for (const std::string& key : adopt_) {
      if (!used_.contains(key)) {
        report.notices.push_back("no readable record of another repository has the root commit " + key);
      }
    }
  }

private:
  /// Of several roots abcd takes the newest, where annals follows first parents.
  bool is_root(const std::string& commit) {
    const auto [known, is_new] = roots_.try_emplace(commit, commit == destination_.key());
    if (is_new && !known->second) {
      known->second = repo::Repository(destination_.checkout()).has_root(commit);
    }
    return known->second;
  }

  const std::vector<std::string>& adopt_;
  const corpus::Destination& destination_;
  std::map<std::string, bool> roots_;
  std::set<std::string> used_;
};

void read_abcd(Source& source) {
  source.form = Form::abcd;
  const AbcdRecord record(source.path);
  if (!record.resembles_record() &&
      !io::is_listed(source.path.parent_path().filename().native(), "records transcripts")) {
    source.form = Form::other;
    source.skip("not-a-record", "it has no abcd header");
    return;
  }
  record.check();
  source.kind = "transcript";
  source.root_commit = io::lowered(record["root_commit"]);
  source.stored_session_id = record["session_id"];
  source.agent_id = record["agent_id"];
  source.composite = source.agent_id.empty() && split_composite(source.stored_session_id);
  source.bytes = io::FileStamp::at(source.path).size;
}

void read_annals(Source& source) {
  source.form = Form::annals;
  const store::Store other = store::Store::holding(source.path);
  source.root_commit = other.folder().filename();
  source.subject = store::Record::open(source.path).info();
  source.kind = source.subject.kind;
  source.stored_session_id = source.session_id = source.subject.session_id;
  source.agent_id = source.subject.agent_id;
  source.bytes = source.subject.bytes;
}

io::Tree walk(const Options& options, const fs::path& own_store, Report& report) {
  io::Tree tree;
  const auto enters = [&](const fs::path& folder) {
    if (io::is_listed(folder.filename().native(), "staging quarantine") &&
        repo::is_commit_hash(folder.parent_path().filename().native())) {
      if (std::error_code ignored; !fs::is_empty(folder, ignored)) {
        report.notices.push_back(folder.string() + " may hold unredacted transcripts that abcd has not stored; name "
                                                   "them to `annals ingest`");
      }
      return false;
    }
    if (std::error_code ignored; fs::is_directory(folder / "records", ignored) && !options.in_place) {
      std::ignore = store::Store(folder); // A newer format may name its records otherwise.
    }
    return !io::is_within(folder, own_store);
  };
  for (const fs::path& root : options.from) {
    tree.add(root, std::numeric_limits<std::size_t>::max(), enters);
  }
  return tree;
}

} // namespace

std::vector<Source> find_sources(const Options& options, const corpus::Destination& destination, Report& report) {
  const io::Tree tree = walk(options, fs::weakly_canonical(destination.store().folder()), report);
  std::vector<Source> sources;
  const auto add = [&](const fs::path& path) -> Source& {
    return sources.emplace_back(Source{{.path = path, .action = options.in_place ? "repair" : "import"}});
  };
  for (const auto& [path, message] : tree.failures) {
    add(path).refuse("unreadable", message);
  }
  for (const fs::path& link : tree.links) {
    add(link).skip("symlink", "a link is followed only when it is named with --from");
  }
  for (const fs::path& path : tree.files) {
    if (io::ends_caseless(path.native(), ".md")) {
      Source& source = add(path);
      source.alone([&] { read_abcd(source); });
    } else if (!options.in_place && store::is_record_path(path)) {
      Source& source = add(path);
      source.alone([&] { read_annals(source); });
    } else if (!options.in_place && is_marker(path)) {
      Source& marker = add(path);
      marker.form = Form::marker;
      marker.kind = "forgotten";
      marker.root_commit = path.parent_path().parent_path().filename();
    }
  }
  report.scanned = static_cast<std::uint64_t>(std::ranges::count_if(
      sources, [](const Source& source) { return source.form == Form::abcd || source.form == Form::annals; }));
  if (report.scanned == 0) {
    report.notices.emplace_back(
        "there is no record of another store below --from; for transcripts, use `annals ingest`");
  }
  std::erase_if(sources, [&](const Source& source) {
    return options.in_place && source.fate == Item::Fate::open && !source.composite;
  });
  Owners owners(options, destination);
  for (Source& source : sources) {
    if (source.fate == Item::Fate::open) {
      owners.place(source);
    }
  }
  owners.add_notices(report);
  std::ranges::sort(sources, {}, &Source::path);
  return sources;
}

} // namespace annals::migration
