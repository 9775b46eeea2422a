#include "io/keywords.hpp"

#include "io/sieve/sieve.hpp"

#include <annals/error.hpp>

#include <hs.h>

#include <numeric>

namespace annals::io {
namespace {

/// From about here on, Vectorscan looks up each byte on its own.
constexpr std::size_t min_keywords_to_sieve = 100;

void check(hs_error_t status) {
  if (status != HS_SUCCESS) {
    throw Error("scanner-failed", "Vectorscan failed with status " + std::to_string(status));
  }
}

} // namespace

KeywordSet::KeywordSet(std::vector<Keyword> keywords) : keywords_(std::move(keywords)) {
  for (Keyword& keyword : keywords_) {
    keyword.text.resize(std::min(keyword.text.size(), max_keyword_bytes));
  }
  sieve_ = keywords_.size() >= min_keywords_to_sieve ? sieve::Sieve::of(keywords_) : nullptr;
  if (sieve_) {
    return;
  }
  std::vector<const char*> texts;
  std::vector<std::size_t> sizes;
  std::vector<unsigned> flags;
  for (const Keyword& keyword : keywords_) {
    texts.push_back(keyword.text.data());
    sizes.push_back(keyword.text.size());
    flags.push_back(keyword.caseless ? HS_FLAG_CASELESS : 0);
  }
  std::vector<unsigned> ids(keywords_.size());
  std::iota(ids.begin(), ids.end(), 0U);
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  const hs_error_t status =
      hs_compile_lit_multi(texts.data(), flags.data(), ids.data(), sizes.data(), static_cast<unsigned>(ids.size()),
                           HS_MODE_BLOCK, nullptr, &database, &error);
  hs_free_compile_error(error);
  check(status);
  database_.reset(database, hs_free_database);
}

KeywordSearch::KeywordSearch(const KeywordSet& set) : set_(set) {
  if (set.sieve_) {
    return;
  }
  hs_scratch_t* scratch = nullptr;
  check(hs_alloc_scratch(set.database_.get(), &scratch));
  scratch_.reset(scratch, hs_free_scratch);
}

void KeywordSearch::find(std::string_view text, std::vector<Hit>& hits) const {
  if (set_.sieve_) {
    set_.sieve_->find(text, hits);
    return;
  }
  struct Context {
    const std::vector<Keyword>& keywords;
    std::vector<Hit>& hits;
  } context{set_.keywords_, hits};
  const auto on_match = [](unsigned id, unsigned long long, unsigned long long end, unsigned, void* payload) {
    auto& [keywords, found] = *static_cast<Context*>(payload);
    found.push_back({static_cast<std::uint32_t>(end - keywords[id].text.size()), static_cast<std::uint32_t>(end),
                     keywords[id].label});
    return 0;
  };
  check(hs_scan(set_.database_.get(), text.data(), static_cast<unsigned>(text.size()), 0, scratch_.get(), on_match,
                &context));
}

} // namespace annals::io
