// Hundreds of short keywords, in about half the time that Vectorscan takes: it has no vector path for so many.
// Table lookups on 32 bytes at once pass one place in twenty, a hash of four bytes a fifth of those, and the rest are
// compared with the keywords.
#pragma once

#include "io/sieve/plan.hpp"

namespace annals::io::sieve {

class Sieve {
public:
  /// Null unless the processor has wide chunks.
  static std::shared_ptr<const Sieve> of(std::vector<Keyword> keywords);

  Sieve() = default;
  Sieve(const Sieve&) = delete;
  Sieve& operator=(const Sieve&) = delete;
  virtual ~Sieve() = default;

  /// Appends every occurrence of every keyword, in the order of their ends.
  virtual void find(std::string_view text, std::vector<Hit>& hits) const = 0;
};

} // namespace annals::io::sieve
