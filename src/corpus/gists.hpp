#pragma once

#include "corpus/shelf.hpp"
#include "transcript/gist.hpp"

namespace annals::corpus {

/// The gist that the catalog has of this very state of a record.
std::optional<transcript::Gist> noted_gist(const store::Store& store, const io::File& record);

/// The note that makes the catalog keep `gist`.
store::Note note_of(const transcript::Gist& gist);

/// A gist for each of the shelf's threads, which is empty unless the thread is among `indices`. A record's comes from
/// the catalog; what that lacks is read, and added to it unless a writer is at work.
std::vector<transcript::Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers);

} // namespace annals::corpus
