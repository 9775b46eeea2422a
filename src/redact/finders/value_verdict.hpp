// Whether a value that a telling name points to is a secret, or code, a label or a reference.
#pragma once

#include "redact/finders/value_syntax.hpp"
#include "redact/values.hpp"

namespace annals::redact {

bool is_secret(std::string_view text, const Value& found, Promise promise);

/// For a word in a sentence or a table, where only its own looks set it apart from the words around it.
bool stands_out_as_secret(std::string_view word, Promise promise);

/// For a cell in a column that is headed by a telling name. Documentation has types and remarks there.
bool is_secret_cell(std::string_view cell, Promise promise);

/// Whether a password generator seems to have made `word`, punctuation and all.
bool is_generated_password(std::string_view word);

/// Whether `value` is the name of a thing, a version or a text for the screen, given that `name` is set to it.
bool is_look_alike(std::string_view value, std::string_view name, Form form, Promise promise);

} // namespace annals::redact
