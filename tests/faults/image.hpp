// What a disk is sure to hold after a power cut: for each inode, what it had when it was last synced.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include <sys/stat.h>

namespace annals::test {

inline std::string inode_of(const std::filesystem::path& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  return std::string(S_ISDIR(status.st_mode) ? "d" : "f") + std::to_string(status.st_ino);
}

/// A file's bytes, or a line `<inode> <name>` for each entry of a folder.
inline std::string content_of(const std::filesystem::path& path) {
  std::ostringstream content;
  if (!std::filesystem::is_directory(path)) {
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
  }
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    content << inode_of(entry.path()) << ' ' << entry.path().filename().native() << '\n';
  }
  return content.str();
}

inline void add_to_image(const std::filesystem::path& image, const std::filesystem::path& path) {
  std::ofstream(image / inode_of(path), std::ios::binary) << content_of(path);
}

} // namespace annals::test
