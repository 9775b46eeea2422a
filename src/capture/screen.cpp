#include "capture/screen.hpp"

#include "redact/mask.hpp"

namespace annals::capture {

const corpus::Destination& Screen::open(const fs::path& into) {
  worker_.reset();
  return destination_.emplace(into, home_, true);
}

std::string Screen::shown(const std::string& text) {
  if (!worker_ && destination_) {
    worker_.emplace(destination_->rules(), destination_->tag_key());
  }
  // Under a key that anyone knows, a tag would let a guess at the value be tested.
  return worker_ ? worker_->shown(text)
                 : redact::without_tags(corpus::Worker(redact::RuleSet::built_in(), no_key_).shown(text));
}

} // namespace annals::capture
