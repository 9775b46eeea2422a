// Changing a JSON document that a person keeps, and leaving every other byte of it as it is.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace annals::io {

class JsonText {
public:
  /// Keys and indices from the top. Of equal keys it means the last, as JavaScript does.
  using Path = std::vector<std::variant<std::string, std::size_t>>;

  /// `text` must be an object that JsonParser takes.
  explicit JsonText(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  /// The JSON at `path`; empty if there is none.
  [[nodiscard]] std::string_view at(const Path& path) const;
  /// How many members or items it has.
  [[nodiscard]] std::size_t size(const Path& path) const;

  /// Adds `json`, an item or a key and its value, at the end of what is at `path`, indented as the document is.
  void append(const Path& path, std::string_view json);
  /// Removes the member or item at `path`, which must exist.
  void erase(Path path);

private:
  /// A member, from its key on, or an item.
  struct Part {
    std::size_t begin = 0;
    std::size_t value = 0;
    std::size_t end = 0;
  };

  [[nodiscard]] std::vector<Part> parts_of(const Part& container) const;
  [[nodiscard]] std::optional<Part> find(const Path& path) const;

  std::string text_;
};

} // namespace annals::io
