#pragma once

#include "os/file.hpp"

#include <span>

namespace annals::os {

/// The stamps of `names` in `folder`, which is looked up only once. All zero for a name that is missing.
std::vector<FileStamp> stamps_in(const fs::path& folder, std::span<const std::string> names);
std::vector<FileStamp> stamps_in(const fs::path& folder, std::span<const std::string_view> names);

/// Whether any change from `now` on would give the file another stamp. File times tick coarsely.
bool is_settled(const FileStamp& stamp, std::chrono::system_clock::time_point now);

} // namespace annals::os
