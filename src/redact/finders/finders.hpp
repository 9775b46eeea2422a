// The finders that rules name. See Finder in rule.hpp.
#pragma once

#include "redact/rule.hpp"

namespace annals::redact {

Found find_private_key(const Site& site);
Found find_assignment(const Site& site);
/// Twelve or more words soon after a label such as "seed phrase".
Found find_seed_phrase(const Site& site);
/// The list of codes soon after a label such as "backup codes".
Found find_recovery_codes(const Site& site);
Found find_login_pair(const Site& site);
/// The prefilter of the four finders that start from a name. It rejects most hits, such as "input_tokens" and
/// "keyboard".
bool may_end_a_name(std::string_view text, Span hit);

/// The caller's home folder, which is Rule::literal.
Found find_own_home(const Site& site);
/// Anyone's home folder. Rule::literal is the caller's login, unless that is a generic name.
Found find_any_home(const Site& site);
/// Rule::literal wherever it occurs.
Found find_literal(const Site& site);
/// Rule::literal as whole words, and never in a JSON key.
Found find_name(const Site& site);

/// For a git name that may be an ordinary word: Rule::literal where the context shows that a person is meant.
Found find_given_name(const Site& site);
/// For a login or host name that is no ordinary word: Rule::literal as a whole word, outside ids.
Found find_distinctive_name(const Site& site);
/// For a login or host name that may be an ordinary word: Rule::literal where the context, such as a shell's prompt,
/// shows that a login or host is meant.
Found find_login_in_context(const Site& site);
Found find_host_in_context(const Site& site);

Found find_email(const Site& site);
Found find_phone_number(const Site& site);
Found find_card_number(const Site& site);
Found find_iban(const Site& site);

/// The number after a label that holds the keyword, or the numbers in the column below it.
Found find_labelled_phone(const Site& site);
Found find_labelled_account(const Site& site);
Found find_labelled_national_id(const Site& site);
/// The prefilter of the labelled numbers. It rejects most hits, such as "classname" and "iphone".
bool may_start_a_label(std::string_view text, Span hit);

/// The prefilter of a keyword that counts only in a URL. It rejects a file's path.
bool may_lie_in_url(std::string_view text, Span hit);
/// The prefilter of "://". It rejects a URL that has no `@` before its path.
bool may_precede_url_user(std::string_view text, Span hit);

Found find_ipv4(const Site& site);
Found find_ipv6(const Site& site);
Found find_mac_address(const Site& site);
Found find_lan_hostname(const Site& site);

/// The start of the BEGIN line of a private key that may continue past the end of `text`; `npos` if there is none.
std::size_t open_key_line(std::string_view text);

} // namespace annals::redact
