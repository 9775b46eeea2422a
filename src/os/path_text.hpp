// Parts of a path, as views of its text. An fs::path allocates for each of its names, which is too slow where little
// else is done for each file.
#pragma once

#include <string_view>

namespace annals::os {

/// As fs::path::filename.
constexpr std::string_view name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// As fs::path::parent_path.
constexpr std::string_view folder_of(std::string_view path) {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  const std::size_t last = folder.find_last_not_of('/');
  return folder.substr(0, last == std::string_view::npos ? 1 : last + 1);
}

/// `path` without its last name's extension, which is what fs::path::extension gives.
constexpr std::string_view without_extension(std::string_view path) {
  const std::string_view name = name_of(path);
  const std::size_t dot = name.rfind('.');
  const bool has_none = dot == std::string_view::npos || dot == 0 || name == "..";
  return has_none ? path : path.substr(0, path.size() - name.size() + dot);
}

} // namespace annals::os
