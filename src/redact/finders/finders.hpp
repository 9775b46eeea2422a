// The finders that rules name. See Finder in rule.hpp.
#pragma once

#include "redact/rule.hpp"

namespace annals::redact {

/// For the names in a rule file. The empty name gives none.
Finder finder_named(const std::string& name);
std::optional<Shape> shape_named(const std::string& name);
/// Null if it has none.
Screen screen_of(Finder finder);

Found find_private_key(const Site& site);
Found find_assignment(const Site& site);
/// Its screen. Most hits end here, on "input_tokens" or "keyboard".
bool may_end_a_name(std::string_view text, Span hit);

/// Rule::literal is the caller's HOME.
Found find_own_home(const Site& site);
/// Rule::literal is the caller's login, if it is distinctive.
Found find_any_home(const Site& site);
/// Rule::literal wherever it occurs.
Found find_literal(const Site& site);
/// Rule::literal as whole words, and never in a JSON key.
Found find_name(const Site& site);

Found find_email(const Site& site);
Found find_card_number(const Site& site);

Found find_ipv4(const Site& site);
Found find_ipv6(const Site& site);
Found find_mac_address(const Site& site);
Found find_lan_hostname(const Site& site);

/// Where the line begins that opens a private key which may go on past the end of `text`; `npos` if there is none.
std::size_t open_key_line(std::string_view text);

} // namespace annals::redact
