#include "store/draft_file.hpp"

namespace annals::store {

void DraftFile::write(std::string_view bytes) {
  constexpr std::size_t max_waiting_bytes = std::size_t{32} << 10;
  constexpr std::size_t usual_trailer_bytes = 1024;
  if (file_ || waiting_.size() + bytes.size() > max_waiting_bytes) {
    on_disk()->write(bytes);
    return;
  }
  if (waiting_.empty()) {
    waiting_.reserve(bytes.size() + usual_trailer_bytes);
  }
  waiting_ += bytes;
}

std::shared_ptr<const os::File> DraftFile::on_disk() {
  const std::scoped_lock guard(mutex_);
  if (!file_) {
    os::File file = os::File::create_unnamed(folder_);
    file.write(waiting_);
    file_ = std::make_shared<os::File>(std::move(file));
    std::string().swap(waiting_);
  }
  return file_;
}

} // namespace annals::store
