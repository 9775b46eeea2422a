// Finding, by digest, the record that was made from the beginning of a source.
#pragma once

#include "store/store.hpp"

namespace annals::corpus {

struct EarlierState {
  store::StoredRecord* record = nullptr;
  std::uint64_t bytes = 0; ///< How much of the source it was made from,
  io::Sha256 hash;         ///< and the hash of that.
};

/// The longest match among `records`, which it sorts.
EarlierState find_earlier_state(std::vector<store::StoredRecord>& records, io::ByteSource& source, const io::Hmac& key);

} // namespace annals::corpus
