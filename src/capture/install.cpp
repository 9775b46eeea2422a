// All harnesses nest hooks alike: {"hooks": {EVENT: [{"hooks": [{"type", "command", "timeout"}]}]}}.
#include "capture/install.hpp"

#include "capture/shell.hpp"
#include "io/json_file.hpp"
#include "io/json_text.hpp"
#include "io/json_writer.hpp"
#include "io/process.hpp"
#include "io/text.hpp"
#include "repo/checkout.hpp"
#include "transcript/harness.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace annals::capture {
namespace {

using io::JsonText;

constexpr std::size_t max_settings_bytes = std::size_t{1} << 20;

const transcript::Harness& harness_with_hooks(std::string_view name) {
  std::vector<std::string_view> names;
  for (const transcript::Harness* harness : transcript::harnesses()) {
    if (!harness->hooks().events.empty()) {
      if (io::equal_caseless(names.emplace_back(harness->name()), name)) {
        return *harness;
      }
    }
  }
  throw Error("usage", fmt::format("hooks can be installed for {}", fmt::join(names, ", ")));
}

std::string json_string(std::string_view text) {
  return io::JsonWriter().value(text).text();
}

class Settings {
public:
  Settings(fs::path file, fs::path root) : file_(std::move(file)), root_(std::move(root)), json_("{}\n") {
    if (!io::is_within(fs::weakly_canonical(file_), root_)) {
      refuse("leads out of the checkout");
    }
    std::string text = io::read_small_file(file_, max_settings_bytes).value_or("");
    if (!io::is_blank_line(text)) {
      try {
        io::require_json_file(file_, max_settings_bytes, parser_);
      } catch (const Error& error) {
        throw Error("bad-config",
                    fmt::format("{} (comments count as an error); it has been left as it is", error.what()));
      }
      json_ = JsonText(std::move(text));
    }
    require({"hooks"}, '{', "hooks");
  }

  /// Removes our hooks for `event`, except the first that runs `wanted`. Returns whether it kept one, and removed any.
  std::pair<bool, bool> prune(const std::string& event, std::string_view wanted) {
    require({"hooks", event}, '[', "hooks." + event);
    bool kept = false;
    bool removed = false;
    const std::vector<io::Json> groups = parser_.parse(json_.at({"hooks", event})).items();
    for (std::size_t group = groups.size(); group-- > 0;) {
      const std::vector<io::Json> hooks = groups[group]["hooks"].items();
      for (std::size_t hook = hooks.size(), left = hooks.size(); hook-- > 0;) {
        const std::string_view command = hooks[hook]["command"].string();
        if (!wanted.empty() && command.starts_with(std::string(wanted) + " ")) { // The user has added to it.
          kept = true;
        } else if (is_ours(command) && (command != wanted || std::exchange(kept, true))) {
          json_.erase(left-- > 1 ? JsonText::Path{"hooks", event, group, "hooks", hook}
                                 : JsonText::Path{"hooks", event, group});
          removed = true;
        }
      }
    }
    for (const JsonText::Path& path : {JsonText::Path{"hooks", event}, JsonText::Path{"hooks"}}) {
      if (removed && wanted.empty() && json_.size(path) == 0) {
        json_.erase(path);
      }
    }
    return {kept, removed};
  }

  void add(const std::string& event, std::string_view command, unsigned timeout) {
    if (json_.at({"hooks"}).empty()) {
      json_.append({}, R"("hooks": {})");
    }
    if (json_.at({"hooks", event}).empty()) {
      json_.append({"hooks"}, json_string(event) + ": []");
    }
    json_.append({"hooks", event}, fmt::format(R"({{"hooks": [{{"type": "command", "command": {}, "timeout": {}}}]}})",
                                               json_string(command), timeout));
  }

  void save() const {
    fs::create_directories(file_.parent_path());
    io::replace_file(fs::weakly_canonical(file_), json_.text());
  }

private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error("bad-config", fmt::format("{}: {}; it has been left as it is", file_.string(), cause));
  }

  void require(const JsonText::Path& path, char opening, const std::string& name) const {
    if (const std::string_view value = json_.at(path); !value.empty() && !value.starts_with(opening)) {
      refuse(name + (opening == '{' ? " is no object" : " is no array"));
    }
  }

  /// The program may have moved since, or the repository. A hook into another repository is the user's own.
  [[nodiscard]] bool is_ours(std::string_view command) const {
    const std::vector<std::string> words = shell_words(command);
    if (words.size() != 5 || words[1] != "capture" || words[2] != "hook" || words[3] != "--into") {
      return false;
    }
    const fs::path program = fs::path(words[0]).filename();
    std::error_code ignored;
    return (program == "annals" || program == io::own_program().filename()) && words[4].starts_with('/') &&
           (!fs::exists(words[4], ignored) || fs::equivalent(words[4], root_, ignored));
  }

  fs::path file_;
  fs::path root_;
  JsonText json_;
  io::JsonParser parser_;
};

} // namespace

Installation install_hooks(std::string_view harness, const fs::path& into, bool remove) {
  const transcript::Harness& named = harness_with_hooks(harness);
  const transcript::Hooks hooks = named.hooks();
  const fs::path root = repo::Checkout::require(into).root;
  Installation done{.harness = std::string(named.name()),
                    .settings = root / hooks.settings,
                    .command = shell_line({io::own_program(), "capture", "hook", "--into", root})};
  if (io::JsonParser parser; !remove && parser.parse_value(json_string(done.command)).string() != done.command) {
    throw Error("unsupported-input", "the path of the repository or of annals is not UTF-8, so JSON cannot hold it");
  }
  Settings settings(done.settings, root);
  for (const auto& [name, timeout] : hooks.events) {
    const std::string event(name);
    const auto [kept, removed] = settings.prune(event, remove ? "" : done.command);
    if (removed) {
      done.removed.push_back(event);
    }
    if (kept) {
      done.kept.push_back(event);
    } else if (!remove) {
      settings.add(event, done.command, timeout);
      done.added.push_back(event);
    }
  }
  if (!done.added.empty() || !done.removed.empty()) {
    settings.save();
  }
  done.advice = remove ? "" : hooks.advice;
  return done;
}

} // namespace annals::capture
