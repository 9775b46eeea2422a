#include "cli/command.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

#include <algorithm>

namespace annals::cli {
namespace {

struct Arguments {
  StoreChoice store;
  std::string target;
  bool all = false;
  std::string format = "raw";
  std::string output;
};

void declare(Command& command, Arguments& arguments) {
  command.store(arguments.store);
  command.value("TARGET", "", arguments.target,
                "A record, session or agent id, a unique prefix of one, or a transcript file");
  command.flag("--all", arguments.all, "Every transcript, oldest first; with -o, every record in a file of its own");
  command.value("--format", "FORMAT", arguments.format, "raw: the stored text, byte for byte");
  command.value("-o,--output", "PATH", arguments.output, "Write to this file, or with --all into this folder");
}

void write_file(const Target& target, const fs::path& path) {
  if (std::error_code ignored; fs::equivalent(target.path, path, ignored)) {
    throw Error("usage", path.string() + " is the file being read; name another with -o");
  }
  // Opened with the first piece, so that a target that cannot be read does not cost an existing file.
  std::optional<io::File> file;
  const auto write = [&](std::string_view text) { (file ? *file : file.emplace(io::File::create(path))).write(text); };
  read_body(target, write);
  write("");
}

/// Records follow one another in one stream, so each ends its last line.
void print_record(const Target& target) {
  bool line_open = false;
  read_body(target, [&](std::string_view text) {
    print_content(text);
    line_open = !text.ends_with('\n');
  });
  print(line_open ? "\n" : "");
}

std::vector<std::string> export_all(const Arguments& arguments, Console& console) {
  Listing listing = list_records(arguments.store);
  std::ranges::reverse(listing.records);
  if (!arguments.output.empty()) {
    io::make_private_directories(arguments.output);
    listing.records.insert(listing.records.end(), listing.attachments.begin(), listing.attachments.end());
  }
  std::vector<std::string> files;
  for (const RecordSummary& record : listing.records) {
    try {
      if (arguments.output.empty()) {
        print_record({record.path});
      } else {
        const fs::path file = arguments.output / record.path.stem();
        write_file({record.path}, file);
        files.push_back(file);
      }
    } catch (const Error& error) {
      if (error.code() == "write-failed") {
        throw;
      }
      listing.damage.emplace_back(error.what());
    }
  }
  console.report_damage(listing.damage);
  return files;
}

void run(const Arguments& arguments, Console& console) {
  if (arguments.all != arguments.target.empty()) {
    throw Error("usage", "name either a TARGET or --all; see `annals history export --help`");
  }
  if (!io::equal_caseless(arguments.format, "raw")) {
    throw Error("usage", "--format: the only format is raw");
  }
  std::vector<std::string> files{arguments.output};
  if (arguments.all) {
    files = export_all(arguments, console);
  } else {
    const Target target = find_target(arguments.store, arguments.target);
    std::ranges::for_each(target.notices, notice);
    if (arguments.output.empty()) {
      read_body(target, print_content);
    } else {
      write_file(target, arguments.output);
    }
  }
  if (console.json && !arguments.output.empty()) {
    print_json([&](io::JsonWriter& json) { json.field("files", files); });
  }
}

} // namespace

void add_export(Command& parent) {
  parent.verb("export", "Print a record's text", declare, run);
}

} // namespace annals::cli
