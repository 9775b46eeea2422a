#pragma once

#include "io/byte_source.hpp"
#include "transcript/work/bookkeeper.hpp"

namespace annals::transcript {

/// Makes a transcript's ledger, by the rules of the harness that wrote its first known entry.
class LedgerMaker {
public:
  LedgerMaker() = default;
  LedgerMaker(const LedgerMaker&) = delete;
  LedgerMaker& operator=(const LedgerMaker&) = delete;
  ~LedgerMaker() = default;

  void add(io::Json entry);
  /// Of a damaged line it takes the entries that are whole. `padded` is as for JsonParser.
  void add_line(std::string_view line, bool padded = false);
  /// Throws Error.
  void add_all(io::ByteSource& text);

  [[nodiscard]] const Ledger& ledger() const { return book_.ledger; }
  [[nodiscard]] std::size_t items() const {
    return ledger().requests.size() + ledger().responses.size() + ledger().calls.size();
  }

private:
  OpenLedger book_;
  std::unique_ptr<WorkReader> reader_;
  std::uint64_t lines_ = 0; ///< Blank ones aside.
};

} // namespace annals::transcript
