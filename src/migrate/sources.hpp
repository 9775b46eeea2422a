// What lies below `--from`, and whose it is.
#pragma once

#include "corpus/destination.hpp"
#include "migrate/migrate.hpp"

namespace annals::migration {

/// A file of another store, on its way through the run.
struct Source : Item {
  enum class Form : std::uint8_t { other, abcd, annals, marker };

  Form form = Form::other;
  bool adopted = false;
  std::uint64_t bytes = 0;
  store::RecordInfo subject; ///< What the destination's record would start with.
};

/// Sorted by path. Those that the destination may have are still open. Counts the records in `report`.
/// Throws Error("newer-format").
std::vector<Source> find_sources(const Options& options, const corpus::Destination& destination, Report& report);

} // namespace annals::migration
