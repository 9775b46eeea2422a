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
std::vector<store::Note> notes_of(const transcript::Ledger& ledger);

/// Is called on several workers at once, each with another index into the shelf's threads.
using NoteVisitor = std::function<void(std::size_t index, std::string_view note)>;

/// Visits what `derive` makes of each of `indices` that can be read. For a record it comes from the catalog's `table`;
/// what that lacks is derived, and added to it unless a writer is at work.
void visit_notes(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers, const std::string& table,
                 const std::function<std::string(io::ByteSource&)>& derive, const NoteVisitor& visit);

/// One for each of the shelf's threads; empty unless it is among `indices`.
std::vector<transcript::Gist> gists_of(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers);

enum class LedgerDetail : std::uint8_t { summary, no_calls, all };

/// Fills in `indices` of `ledgers`, which has one for each of the shelf's threads.
void read_ledgers(Shelf& shelf, const std::vector<std::size_t>& indices, unsigned workers, LedgerDetail detail,
                  std::vector<transcript::Ledger>& ledgers);

} // namespace annals::corpus
