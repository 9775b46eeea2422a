#pragma once

#include <cstddef>

namespace annals::io {

/// Says that all of this fresh memory is about to be written, so that one call maps it and not a fault for each page.
void will_fill(void* memory, std::size_t bytes);

} // namespace annals::io
