#include "repo/libgit2.hpp"

#include <annals/error.hpp>

#include <array>

#include <dlfcn.h>

namespace annals::repo {

void* libgit2_symbol(const char* name) {
  constexpr const char* file = "libgit2.so." LIBGIT2_SOVERSION;
  static void* const library = ::dlopen(file, RTLD_LAZY);
  void* const symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    throw Error("system-error", std::string("cannot load ") + file + "; install that version of libgit2");
  }
  return symbol;
}

const Libgit2& git() {
  static const Libgit2 started = [] {
    const Libgit2 library;
    library.libgit2_init();
    // None of these changes how commits are read, but libgit2 refuses a repository that uses an unlisted one.
    std::array extensions{"worktreeconfig", "partialclone", "preciousobjects", "relativeworktrees"};
    library.libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    library.libgit2_opts(GIT_OPT_ENABLE_CACHING, 0);
    return library;
  }();
  return started;
}

} // namespace annals::repo
