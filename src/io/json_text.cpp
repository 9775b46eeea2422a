#include "io/json_text.hpp"

#include "io/json.hpp"
#include "io/text.hpp"

namespace annals::io {

std::vector<JsonText::Part> JsonText::parts_of(const Part& container) const {
  std::vector<Part> parts;
  if (!is_one_of(text_[container.value], "{[")) {
    return parts;
  }
  std::size_t depth = 0;
  char before = ',';
  for (std::size_t at = container.value + 1; at + 1 < container.end; ++at) {
    const char c = text_[at];
    if (is_space(c) || (depth == 0 && is_one_of(c, ",:"))) {
      before = is_space(c) ? before : c;
      continue;
    }
    if (before == ',') {
      parts.push_back({at, at});
    } else if (before == ':') {
      parts.back().value = at;
    }
    before = 0;
    depth = depth + (is_one_of(c, "{[") ? 1 : 0) - (is_one_of(c, "}]") ? 1 : 0);
    while (c == '"' && text_[++at] != '"') {
      at += text_[at] == '\\' ? 1U : 0U;
    }
    parts.back().end = at + 1;
  }
  return parts;
}

std::optional<JsonText::Part> JsonText::find(const Path& path) const {
  JsonParser parser;
  Part found{text_.find('{'), text_.find('{'), text_.rfind('}') + 1};
  for (const auto& step : path) {
    const std::vector<Part> parts = parts_of(found);
    std::size_t index = parts.size();
    if (const std::string* key = std::get_if<std::string>(&step)) {
      for (std::size_t each = 0; each < parts.size() && text_[found.value] == '{'; ++each) {
        const std::string_view name =
            std::string_view(text_).substr(parts[each].begin, parts[each].value - parts[each].begin);
        index = parser.parse_value(name.substr(0, name.rfind(':'))).string() == *key ? each : index;
      }
    } else if (text_[found.value] == '[') {
      index = std::get<std::size_t>(step);
    }
    if (index >= parts.size()) {
      return std::nullopt;
    }
    found = parts[index];
  }
  return found;
}

std::string_view JsonText::at(const Path& path) const {
  const std::optional<Part> part = find(path);
  return part ? std::string_view(text_).substr(part->value, part->end - part->value) : "";
}

std::size_t JsonText::size(const Path& path) const {
  const std::optional<Part> part = find(path);
  return part ? parts_of(*part).size() : 0;
}

void JsonText::append(const Path& path, std::string_view json) {
  const Part top = find({}).value_or(Part());
  const std::vector<Part> members = parts_of(top);
  const std::string_view lead =
      members.empty() ? "\n  " : std::string_view(text_).substr(top.value + 1, members.front().begin - top.value - 1);
  const auto line_at = [&](std::size_t depth) {
    std::string line(!contains(lead, "\n") ? "" : (contains(text_, "\r\n") ? "\r\n" : "\n"));
    for (; !line.empty() && depth > 0; --depth) {
      line += lead.substr(lead.rfind('\n') + 1);
    }
    return line;
  };
  const Part container = find(path).value_or(top);
  if (const std::vector<Part> parts = parts_of(container); parts.empty()) {
    text_.replace(container.value + 1, container.end - container.value - 2,
                  line_at(path.size() + 1).append(json).append(line_at(path.size())));
  } else {
    text_.insert(parts.back().end, std::string(",").append(line_at(path.size() + 1)).append(json));
  }
}

void JsonText::erase(Path path) {
  const Part part = find(path).value_or(Part());
  path.pop_back();
  const Part container = find(path).value_or(Part());
  const std::vector<Part> parts = parts_of(container);
  const auto found = std::ranges::find(parts, part.begin, &Part::begin);
  if (parts.size() == 1) {
    text_.erase(container.value + 1, container.end - container.value - 2);
  } else if (found == parts.begin()) {
    text_.erase(part.begin, parts[1].begin - part.begin);
  } else {
    text_.erase(std::prev(found)->end, part.end - std::prev(found)->end);
  }
}

} // namespace annals::io
