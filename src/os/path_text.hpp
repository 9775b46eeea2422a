// Parts of a path, as views of its text. An fs::path allocates for each of its names, which costs a fifth of the time
// where little else is done for each file. The path must have no doubled or final slash.
#pragma once

#include <string_view>

namespace annals::os {

/// As fs::path::filename.
constexpr std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// As fs::path::parent_path.
constexpr std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash + (slash == 0 ? 1 : 0));
}

} // namespace annals::os
