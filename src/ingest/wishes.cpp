#include "ingest/wishes.hpp"

#include "corpus/target.hpp"
#include "io/text.hpp"
#include "redact/mask.hpp"

#include <fmt/format.h>

namespace annals::recovery {
namespace {

/// Something shorter given to `--adopt` is more likely a project's name than the beginning of an id.
constexpr std::size_t min_adopted_prefix = 8;

/// A shell's completion adds a slash to a directory, and a dry run without a key prints other tags.
std::string comparable(std::string_view name) {
  return redact::without_tags(name.substr(0, std::max<std::size_t>(name.find_last_not_of("/\\") + 1, 1)));
}

/// A directory that was recorded on Windows has backslashes.
bool is_above(const std::string& folder, const std::string& directory) {
  return directory.size() > folder.size() && directory.starts_with(folder) &&
         (folder == "/" || io::is_one_of(directory[folder.size()], "/\\"));
}

} // namespace

Wishes::Wish Wishes::adoption(const std::string& typed, bool is_flag) {
  Wish wish{.typed = typed, .session_id = typed, .spellings = {comparable(typed)}, .must_match = is_flag};
  const char* home = std::getenv("HOME");
  fs::path folder = typed.starts_with("~/") && home != nullptr ? fs::path(home) / typed.substr(2) : fs::path(typed);
  if (folder.is_absolute() || (is_flag && (io::contains(typed, "/") || typed == "." || typed == ".."))) {
    std::error_code ignored;
    folder = fs::absolute(folder, ignored);
    for (const fs::path& spelling : {folder.lexically_normal(), fs::weakly_canonical(folder, ignored)}) {
      wish.spellings.insert(comparable(spelling.native()));
    }
  }
  wish.spellings.erase("");
  return wish;
}

Wishes::Wishes(const std::vector<std::string>& adopt, const std::vector<std::string>& adopt_projects,
               const std::vector<std::string>& claim) {
  for (const auto* names : {&adopt, &adopt_projects}) {
    for (const std::string& name : *names) {
      adoptions_.push_back(adoption(name, names == &adopt));
    }
  }
  for (const std::string& name : claim) {
    claims_.push_back({.typed = name, .session_id = name});
  }
}

void Wishes::know_sessions(const std::set<std::string>& session_ids) {
  const auto complete = [&](Wish& wish) {
    if (std::string id = corpus::only_match(session_ids, wish.typed); !id.empty()) {
      wish.session_id = std::move(id);
    }
  };
  std::ranges::for_each(claims_, complete);
  for (Wish& wish : adoptions_) {
    if (wish.must_match && wish.typed.size() >= min_adopted_prefix && transcript::is_fit_id(wish.typed)) {
      complete(wish);
    }
  }
}

bool Wishes::adopts(const OrphanNames& orphan) {
  const auto comparables = [](const transcript::Names& names) {
    transcript::Names result;
    std::ranges::transform(names, std::inserter(result, result.end()), comparable);
    return result;
  };
  const transcript::Names names = comparables(orphan.names);
  const transcript::Names beginnings = comparables(orphan.first_directories);
  const auto fits = [&](const std::string& spelling) {
    return names.contains(spelling) ||
           (!orphan.directory_hashes.empty() &&
            orphan.directory_hashes.contains(transcript::directory_hash(spelling))) ||
           std::ranges::any_of(beginnings, [&](const std::string& directory) { return is_above(spelling, directory); });
  };
  bool adopted = false;
  for (Wish& wish : adoptions_) {
    if (wish.session_id == orphan.session_id || std::ranges::any_of(wish.spellings, fits)) {
      const std::scoped_lock guard(mutex_);
      adopted = wish.matched = true;
    }
  }
  return adopted;
}

bool Wishes::claims(const std::string& session_id) const {
  return std::ranges::count(claims_, session_id, &Wish::session_id) > 0;
}

void Wishes::note_stored(const std::string& session_id) {
  for (Wish& wish : claims_) {
    if (wish.session_id == session_id) {
      const std::scoped_lock guard(mutex_);
      wish.matched = true;
    }
  }
}

std::vector<std::string> Wishes::notices() const {
  std::vector<std::string> texts;
  for (const Wish& wish : adoptions_) {
    if (wish.must_match && !wish.matched) {
      texts.push_back("no orphan has the project or directory " + wish.typed);
    }
  }
  for (const Wish& wish : claims_) {
    if (!wish.matched) {
      texts.push_back(fmt::format("--claim {} took nothing: it takes a session among the sources that ran in this "
                                  "repository, unless another repository's store holds it; for an orphan, use --adopt",
                                  wish.typed));
    }
  }
  return texts;
}

} // namespace annals::recovery
