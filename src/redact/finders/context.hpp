// The parts of `find_assignment`. Each handles one way in which a name or a label points to a secret.
#pragma once

#include "redact/rule.hpp"
#include "redact/values.hpp"

namespace annals::redact {

inline constexpr std::size_t max_name_bytes = 64;

/// The credentials after any scheme, such as "Bearer", in a header's value that starts at `at`.
Span credentials_in_header(std::string_view text, std::size_t at);
/// From the first cookie's value to the last one's, in a header's value that starts at `at`.
Span cookies_in_header(std::string_view text, std::size_t at);

/// The value that a sentence or a label states: "**Password:** `x`", "the token for the bot is x", "密码：x".
Span stated_value(const Site& site, Span name, Promise promise);
/// The password in "login: kim / x".
Span password_of_pair(const Site& site, Span label);

/// A quick test of what follows a plural. It rejects counts and calls, such as the values of "input_tokens".
bool may_assign_list(std::string_view rest);
/// The items of the list that is assigned to `name`. Only for a plural do commas alone make a list.
Found listed_values(const Site& site, Span name, Promise promise, bool is_plural);

/// The cells below `name` if the name heads a column, or the cell beside it if the name heads a row.
Found table_cells(const Site& site, Span name, Promise promise);
/// The values for `name` in the column list of an INSERT or a COPY.
Found inserted_values(const Site& site, Span name, Promise promise);

/// The data of a Kubernetes object, if `name` is the "Secret" that gives its kind.
Found kubernetes_secret_data(const Site& site, Span name);

} // namespace annals::redact
