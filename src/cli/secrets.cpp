#include "cli/command.hpp"
#include "cli/display.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace annals::cli {
namespace {

constexpr std::size_t max_sessions_named = 3;

struct SecretsArguments {
  StoreChoice store;
  std::vector<std::string> kinds;
};

void declare_secrets(Command& command, SecretsArguments& arguments) {
  command.store(arguments.store);
  command.values("--kind", "KIND", arguments.kinds, "Only masks of this kind; may be repeated");
}

std::string table_of(const std::vector<MaskedValue>& values) {
  Table table({"KIND", "TAG", ">MASKS", "SESSIONS"});
  for (const MaskedValue& value : values) {
    const std::size_t named = std::min(value.sessions.size(), max_sessions_named);
    const std::size_t others = value.sessions.size() - named;
    table.add({value.kind, value.tag, std::to_string(value.count),
               fmt::format("{}{}", fmt::join(value.sessions.data(), value.sessions.data() + named, " "),
                           others > 0 ? fmt::format(" and {} more", others) : "")});
  }
  return table.text();
}

void run_secrets(const SecretsArguments& arguments, Console& console) {
  MaskedValues masked = list_masked_values(arguments.store);
  console.report_damage(masked.damage);
  std::erase_if(masked.values, [&](const MaskedValue& value) {
    return !arguments.kinds.empty() && std::ranges::count(arguments.kinds, value.kind) == 0;
  });
  if (console.json) {
    print_json([&](io::JsonWriter& json) {
      json.key("secrets").objects(masked.values, [&](const MaskedValue& value) {
        json.field("kind", value.kind)
            .field("tag", value.tag)
            .field("count", value.count)
            .field("sessions", value.sessions);
      });
    });
  } else if (masked.values.empty()) {
    notice("no masks");
  } else {
    print(table_of(masked.values));
  }
}

} // namespace

void add_secrets(Command& parent) {
  parent.verb({"secrets", "List what was masked, by kind and tag, and in which sessions", "--repo ~/src/widget"},
              declare_secrets, run_secrets);
}

} // namespace annals::cli
