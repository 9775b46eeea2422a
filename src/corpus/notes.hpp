// What is derived from a transcript's text, and for a record kept in the catalog.
#pragma once

#include "corpus/shelf.hpp"
#include "transcript/gist.hpp"
#include "transcript/work/ledger.hpp"

namespace annals::corpus {

/// The gist that the catalog has of this very state of a record.
std::optional<transcript::Gist> noted_gist(const store::Store& store, const io::File& record);

/// The note that makes the catalog keep it.
store::Note note_of(const transcript::Gist& gist);
store::Note note_of(const transcript::Ledger& ledger);

/// For each of the shelf's threads, what `derive` makes of its text; empty unless the thread is among `indices`. For a
/// record it comes from the catalog's `table`; what that lacks is derived, and added to it unless a writer is at work.
std::vector<std::string> notes_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers,
                                  const std::string& table, const std::function<std::string(io::ByteSource&)>& derive);

/// As `notes_of`, for gists.
std::vector<transcript::Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers);

/// As `notes_of`, for every thread's ledger.
std::vector<std::string> packed_ledgers_of(Shelf& shelf, unsigned workers);

} // namespace annals::corpus
