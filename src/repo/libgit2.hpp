// libgit2 is loaded on first use. With the TLS, SSH and Kerberos libraries it brings, linking it doubles the time that
// every verb takes to start, and reading verbs rarely need it.
#pragma once

#include <git2.h>

namespace annals::repo {

/// The address of a libgit2 function. Throws Error("system-error").
void* libgit2_symbol(const char* name);

struct Libgit2 {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define ANNALS_BIND(name)                                                                                              \
  decltype(&git_##name) name = reinterpret_cast<decltype(&git_##name)>(libgit2_symbol("git_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  ANNALS_BIND(blob_rawcontent);
  ANNALS_BIND(blob_rawsize);
  ANNALS_BIND(commit_parent_id);
  ANNALS_BIND(config_foreach);
  ANNALS_BIND(config_free);
  ANNALS_BIND(error_last);
  ANNALS_BIND(libgit2_init);
  ANNALS_BIND(libgit2_opts);
  ANNALS_BIND(merge_base);
  ANNALS_BIND(object_free);
  ANNALS_BIND(object_id);
  ANNALS_BIND(object_lookup);
  ANNALS_BIND(object_peel);
  ANNALS_BIND(oid_fromstr);
  ANNALS_BIND(oid_tostr_s);
  ANNALS_BIND(repository_config_snapshot);
  ANNALS_BIND(repository_free);
  ANNALS_BIND(repository_open_ext);
  ANNALS_BIND(tree_entry_byindex);
  ANNALS_BIND(tree_entry_filemode);
  ANNALS_BIND(tree_entry_id);
  ANNALS_BIND(tree_entry_name);
  ANNALS_BIND(tree_entrycount);
#undef ANNALS_BIND
};

/// The library, loaded and started.
const Libgit2& git();

} // namespace annals::repo
