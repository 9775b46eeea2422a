// A TOML table, read as leniently as gitleaks does: keys in any letter case, unknown ones ignored, a number in quotes
// or one value in place of a list. What even gitleaks refuses throws Error("bad-config").
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

namespace annals::repo {

struct GitleaksTable {
  const toml::table& table;
  std::string origin;

  [[nodiscard]] std::string origin_of(std::string_view key) const { return origin + ": " + std::string(key); }

  // Each gives nothing, 0 or false for an absent key.

  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> strings(std::string_view key) const;
  [[nodiscard]] std::vector<GitleaksTable> tables(std::string_view key) const;

private:
  [[nodiscard]] const toml::node* find(std::string_view key) const;
  /// The items of the array at `key`, or the one value there.
  [[nodiscard]] std::vector<const toml::node*> nodes(std::string_view key) const;
  [[nodiscard]] std::string spelling_of(const toml::node& node, std::string_view key) const;
};

} // namespace annals::repo
