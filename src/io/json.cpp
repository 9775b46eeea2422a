#include "io/json.hpp"

#include "io/text.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>

namespace annals::io {

namespace dom = simdjson::dom;

/// Nearly every lookup is in an entry's top object, some twenty of them a line, so its members have a hash table.
class IndexedDocument : public dom::document {
public:
  void index(dom::element top) {
    taken_ = shared_ = 0;
    if (dom::object object; top.get(object) == simdjson::SUCCESS) {
      for (const dom::key_value_pair member : object) {
        const std::size_t slot = slot_of(member.key);
        shared_ |= taken_ & (std::uint64_t{1} << slot);
        taken_ |= std::uint64_t{1} << slot;
        members_[slot] = {member.key, member.value};
      }
    }
  }

  /// Whether the table can tell. If so, `value` is left null for a key that is not there.
  bool look_up(std::string_view key, const dom::element*& value) const {
    const std::size_t slot = slot_of(key);
    if (((taken_ >> slot) & 1U) != 0 && members_[slot].first == key) {
      value = &members_[slot].second;
    }
    return ((shared_ >> slot) & 1U) == 0;
  }

private:
  static constexpr std::size_t slots = 64;

  /// Gives each of the usual keys of an entry a slot of its own.
  static std::size_t slot_of(std::string_view key) {
    const auto byte = [key](std::size_t at) { return std::size_t{static_cast<unsigned char>(key[at])}; };
    return key.empty() ? 0 : (key.size() + byte(0) + (11 * byte(key.size() - 1))) % slots;
  }

  std::uint64_t taken_ = 0;
  std::uint64_t shared_ = 0; ///< The slots that several keys fall into.
  std::array<std::pair<std::string_view, dom::element>, slots> members_;
};

struct JsonElement {
  /// Null unless `value` is the top of its document. An element is its document and a place there, counted from 1.
  static const IndexedDocument* topped_by(const Json& value) {
    const auto* document = std::bit_cast<const dom::document*>(value.element_[0]);
    return value.element_[1] == 1 ? static_cast<const IndexedDocument*>(document) : nullptr;
  }

  static dom::element of(const Json& value) { return std::bit_cast<dom::element>(value.element_); }

  static Json wrap(dom::element element) {
    Json value;
    value.element_ = std::bit_cast<decltype(value.element_)>(element);
    return value;
  }

  template <typename T>
  static std::optional<T> as(const Json& value) {
    T result{};
    if (value && of(value).get(result) == simdjson::SUCCESS) {
      return result;
    }
    return std::nullopt;
  }
};

namespace {

constexpr std::size_t max_depth = 1024;

/// simdjson lays strings out in document order, so one merge of two sorted sequences finds every ordinal.
struct OrdinalWalk {
  std::vector<const char*> wanted;
  std::vector<std::size_t> found;
  std::size_t next = 0;

  void visit(dom::element element) {
    if (found.size() == wanted.size()) {
      return;
    }
    if (element.is_string()) {
      if (element.get_c_str().value_unsafe() == wanted[found.size()]) {
        found.push_back(next);
      }
      ++next;
    } else if (dom::array array; element.get(array) == simdjson::SUCCESS) {
      for (const dom::element item : array) {
        visit(item);
      }
    } else if (dom::object object; element.get(object) == simdjson::SUCCESS) {
      for (const dom::key_value_pair member : object) {
        ++next;
        visit(member.value);
      }
    }
  }
};

struct MemberSearch {
  std::span<const std::string_view> keys;
  const std::function<bool(std::size_t, Json)>& test;
  std::uint64_t sizes = 0; ///< A bit for the size of each key.

  [[nodiscard]] bool passes(std::string_view key, dom::element value) const {
    for (std::size_t index = 0; ((sizes >> (key.size() % 64)) & 1U) != 0 && index < keys.size(); ++index) {
      if (keys[index].size() == key.size() && keys[index].front() == key.front() && keys[index] == key) {
        return test(index, JsonElement::wrap(value));
      }
    }
    return false;
  }

  [[nodiscard]] bool finds_in(dom::element element) const {
    const auto finds_below = [this](dom::element inner) {
      return (inner.is_object() || inner.is_array()) && finds_in(inner);
    };
    if (dom::object object; element.get(object) == simdjson::SUCCESS) {
      for (const dom::key_value_pair member : object) {
        if (passes(member.key, member.value) || finds_below(member.value)) {
          return true;
        }
      }
    } else if (dom::array array; element.get(array) == simdjson::SUCCESS) {
      for (const dom::element item : array) {
        if (finds_below(item)) {
          return true;
        }
      }
    }
    return false;
  }
};

/// Replaces the escape at `at` if it is a lone surrogate. Returns how many bytes to step over.
std::size_t mend_escape(std::string& text, std::size_t at) {
  const auto unit = [&](std::size_t i) {
    const std::string_view rest = std::string_view(text).substr(i);
    return rest.starts_with("\\u") ? hex_value(rest.substr(2), 4) : -1;
  };
  const int first = unit(at);
  if (first < 0xD800 || first > 0xDFFF) {
    return 2;
  }
  if (const int second = unit(at + 6); first < 0xDC00 && second >= 0xDC00 && second <= 0xDFFF) {
    return 12;
  }
  text.replace(at + 2, 4, "fffd");
  return 6;
}

/// Replaces the number at `at` by 0 if it is well formed but may be out of range. Returns its length.
std::size_t mend_number(std::string& text, std::size_t at) {
  std::size_t end = at;
  const auto digits = [&] {
    const std::size_t from = end;
    while (is_digit(text[end])) {
      ++end;
    }
    return end - from;
  };
  const std::size_t whole = digits();
  bool large = whole > 18 && text[at] != '0';
  if (text[end] == '.' && is_digit(text[end + 1])) {
    ++end;
    digits();
  }
  if (to_lower(text[end]) == 'e') {
    end += is_one_of(text[end + 1], "+-") ? 2U : 1U;
    const std::size_t exponent = digits();
    large = exponent > 2 || (large && exponent > 0);
  }
  if (large) {
    text.replace(at, end - at, end - at, ' ')[at] = '0';
  }
  return end - at;
}

std::string mended(std::string_view original) {
  std::string text(original);
  mend_utf8(text.data(), text.size(), '?');
  bool in_string = false;
  for (std::size_t i = 0; i < text.size();) {
    if (in_string && text[i] == '\\') {
      i += mend_escape(text, i);
    } else if (!in_string && is_digit(text[i])) {
      i += mend_number(text, i);
    } else {
      in_string ^= text[i++] == '"';
    }
  }
  return text;
}

} // namespace

std::string without_lone_surrogates(std::string_view json) {
  std::string text(json);
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at)) {
    at += mend_escape(text, at);
  }
  return text;
}

bool Json::is_object() const {
  return *this && JsonElement::of(*this).is_object();
}
bool Json::is_array() const {
  return *this && JsonElement::of(*this).is_array();
}
bool Json::is_string() const {
  return *this && JsonElement::of(*this).is_string();
}
bool Json::is_null() const {
  return *this && JsonElement::of(*this).is_null();
}

Json Json::operator[](std::string_view key) const {
  if (const IndexedDocument* document = JsonElement::topped_by(*this)) {
    if (const dom::element* value = nullptr; document->look_up(key, value)) {
      return value != nullptr ? JsonElement::wrap(*value) : Json();
    }
  }
  if (const auto object = JsonElement::as<dom::object>(*this)) {
    for (auto member = object->begin(), end = object->end(); member != end; ++member) {
      // Keys are short, and few of one length begin alike, so this seldom has to call memcmp in vain.
      if (member.key_length() == key.size() && (key.empty() || *member.key_c_str() == key[0]) && member.key() == key) {
        return JsonElement::wrap(member.value());
      }
    }
  }
  return {};
}

std::string_view Json::string() const {
  return JsonElement::as<std::string_view>(*this).value_or("");
}

std::optional<std::int64_t> Json::integer() const {
  return JsonElement::as<std::int64_t>(*this);
}

std::uint64_t Json::count() const {
  return JsonElement::as<std::uint64_t>(*this).value_or(0);
}

std::optional<bool> Json::boolean() const {
  return JsonElement::as<bool>(*this);
}

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  if (const auto array = JsonElement::as<dom::array>(*this)) {
    result.reserve(array->size());
    for (const dom::element item : *array) {
      result.push_back(JsonElement::wrap(item));
    }
  }
  return result;
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> result;
  for (const Json item : items()) {
    if (item.is_string()) {
      result.emplace_back(item.string());
    }
  }
  return result;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> result;
  if (const auto object = JsonElement::as<dom::object>(*this)) {
    for (const dom::key_value_pair member : *object) {
      result.emplace_back(member.key, JsonElement::wrap(member.value));
    }
  }
  return result;
}

std::string Json::minified() const {
  return *this ? simdjson::minify(JsonElement::of(*this)) : "null";
}

bool Json::has_member(std::span<const std::string_view> keys,
                      const std::function<bool(std::size_t, Json)>& test) const {
  MemberSearch search{keys, test};
  for (const std::string_view key : keys) {
    search.sizes |= std::uint64_t{1} << key.size();
  }
  return *this && search.finds_in(JsonElement::of(*this));
}

std::vector<std::size_t> Json::ordinals_of(const std::vector<Json>& strings) const {
  OrdinalWalk walk;
  for (const Json value : strings) {
    walk.wanted.push_back(value.string().data());
  }
  std::ranges::sort(walk.wanted);
  walk.visit(JsonElement::of(*this));
  return walk.found;
}

struct JsonParser::State {
  dom::parser parser;
  IndexedDocument document;
  std::string_view error;
  bool as_is = false;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  // simdjson counts the document itself as one level.
  if (state_->parser.allocate(0, max_depth + 1) != simdjson::SUCCESS) {
    throw std::bad_alloc();
  }
}

JsonParser::~JsonParser() = default;

Json JsonParser::parse(std::string_view text, bool padded) {
  text = trimmed(without_bom(text));
  if (!(text.starts_with('{') && text.ends_with('}')) && !(text.starts_with('[') && text.ends_with(']'))) {
    state_->error = "It is not one whole object or array.";
    return {};
  }
  return parse_value(text, padded);
}

Json JsonParser::parse_value(std::string_view text, bool padded) {
  static_assert(json_padding >= simdjson::SIMDJSON_PADDING);
  text = trimmed(without_bom(text));
  dom::element root;
  simdjson::error_code status =
      state_->parser.parse_into_document(state_->document, text.data(), text.size(), !padded).get(root);
  state_->as_is = status == simdjson::SUCCESS;
  if (status != simdjson::SUCCESS && status != simdjson::MEMALLOC) {
    status = state_->parser.parse_into_document(state_->document, mended(text)).get(root);
  }
  if (status == simdjson::MEMALLOC) {
    throw std::bad_alloc();
  }
  if (status != simdjson::SUCCESS) {
    state_->error = simdjson::error_message(status);
    return {};
  }
  state_->document.index(root);
  return JsonElement::wrap(root);
}

bool JsonParser::took_as_is() const {
  return state_->as_is;
}

std::string_view JsonParser::error() const {
  return state_->error;
}

} // namespace annals::io
