#pragma once

#include "redact/learned_values.hpp"

namespace annals::redact {

/// Sorted places in `raw`, one at least in each line where a Scanner could find a learned value: at a window, an
/// encoded run, or an escape that could stand inside either. It decodes nothing. `raw` is padded as a View's text.
void probe_for_learned(std::string_view raw, const LearnedValues& learned, std::vector<std::uint32_t>& places);

} // namespace annals::redact
