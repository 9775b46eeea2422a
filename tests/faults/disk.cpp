#include "faults/disk.hpp"

#include "faults/image.hpp"
#include "support/samples.hpp"

#include <fmt/format.h>

namespace annals::test {

Files Disk::read(bool synced_names, bool synced_bytes) const {
  Files files;
  std::vector<std::pair<std::string, std::string>> folders{{"", inode_of(box_.root)}};
  while (!folders.empty()) {
    const auto [folder, folder_inode] = folders.back();
    folders.pop_back();
    std::istringstream entries(synced_names ? read_file(image_ / folder_inode) : content_of(box_.root / folder));
    for (std::string inode, name; entries >> inode >> name;) {
      if (folder.empty() && name != "stores" && name != "abcd") {
        continue;
      }
      if (inode.starts_with('d')) {
        files[folders.emplace_back(folder + name + "/", inode).first] = "";
      } else {
        files[folder + name] = read_file(synced_bytes ? image_ / inode : box_.root / folder / name);
      }
    }
  }
  return files;
}

void Disk::restore(const Files& files) {
  held_.clear();
  for (const fs::path& folder : {box_.stores, box_.root / "abcd", image_}) {
    fs::remove_all(folder);
  }
  fs::create_directory(image_);
  for (const auto& [path, bytes] : files) {
    if (path.ends_with('/')) {
      fs::create_directories(box_.root / path);
    } else {
      write_file(box_.root / path, bytes);
    }
  }
  add_to_image(image_, box_.root);
  for (const auto& [path, bytes] : files) {
    add_to_image(image_, box_.root / path);
  }
}

void Disk::hold() {
  for (const auto& [path, bytes] : now()) {
    held_.push_back(os::File::open_stream(box_.root / path));
  }
}

Result Disk::run(const std::string& arguments, const std::string& fault, int at) {
  return run_with(arguments + " --json", "", fault, at);
}

Result Disk::run_hook(const fs::path& transcript, const std::string& event, const std::string& fault, int at) {
  return run_with(
      "capture hook --into widget",
      fmt::format(R"({{"hook_event_name":"{}","transcript_path":{}}})", event, json_string(transcript.native())), fault,
      at);
}

Result Disk::run_with(const std::string& arguments, const std::string& input, const std::string& fault, int at) {
  hold();
  fs::remove(image_ / "reached");
  return box_.shell(fmt::format("env --default-signal=INT LD_PRELOAD={} FAULT={} FAULT_AT={} FAULT_IMAGE={} "
                                "FAULT_LACKS={} FAULT_ONLY={} {} {} -j 1; exit $?",
                                shell_word(ANNALS_FAULTS), fault, at, shell_word(image_), lacks, only,
                                shell_word(program_), arguments),
                    input);
}

} // namespace annals::test
