#include <annals/history.hpp>

#include "corpus/target.hpp"

#include <algorithm>
#include <tuple>

namespace annals {

MaskedValues list_masked_values(const StoreChoice& store) {
  struct Occurrences {
    std::uint64_t count = 0;
    std::set<std::string> sessions;
  };
  store::Contents contents = corpus::chosen_store(store).all();
  std::map<std::pair<std::string, std::string>, Occurrences> found;
  for (const store::StoredRecord& record : contents.records) {
    store::MaskCounts masks;
    try {
      masks = record.open().masks();
    } catch (const Error& error) {
      contents.damage.emplace(record.path, error.what());
    }
    for (const auto& [kind, tags] : masks) {
      for (const auto& [tag, count] : tags) {
        Occurrences& value = found[{kind, tag}];
        value.count += count;
        value.sessions.insert(record.info.session_id);
      }
    }
  }
  MaskedValues result{.damage = contents.damage_messages()};
  for (const auto& [mask, value] : found) {
    result.values.push_back({mask.first, mask.second, value.count, {value.sessions.begin(), value.sessions.end()}});
  }
  std::ranges::stable_sort(result.values, [](const MaskedValue& a, const MaskedValue& b) {
    return std::forward_as_tuple(a.kind, b.sessions.size(), b.count) <
           std::forward_as_tuple(b.kind, a.sessions.size(), a.count);
  });
  return result;
}

} // namespace annals
