#include "harness/opaque.hpp"

#include "harness/harness.hpp"
#include "text/chunks.hpp"
#include "text/text.hpp"

namespace annals::harness {
namespace {

/// Most tokens are shorter than this. Few signatures are, and a short one seldom has a token's shape by chance.
constexpr std::size_t min_blob_bytes = 128;

/// Longer tokens open with a label such as "sk-proj-", with JSON in base64, or as Amazon's and Atlassian's do.
bool opens_like_a_token(std::string_view value) {
  if (value.starts_with("gAAAAA")) { // Fernet, in which OpenAI encrypts reasoning
    return false;
  }
  return value.substr(0, 24).find_first_of("-_") != npos ||
         std::ranges::any_of(std::array{"eyJ", "ZXlK", "IQoJb3Jp", "FwoGZXIv", "ABSK", "ATATT", "ATCTT", "EAA"},
                             [value](const char* opening) { return value.starts_with(opening); });
}

/// Base64 of a blob's length, bare or in a data URL.
bool is_encoded(std::string_view value) {
  if (const std::size_t mark = value.substr(0, 64).find(";base64,"); value.starts_with("data:") && mark != npos) {
    value.remove_prefix(mark + 8);
  }
  if (value.size() < min_blob_bytes || opens_like_a_token(value)) {
    return false;
  }
  return text::with_chunks([digits = value.substr(0, value.find_last_not_of('=') + 1)]<typename>() {
    unsigned char foreign = 0; // No early exit, so that the loop is vectorised.
    for (const char c : digits) {
      const auto in = [c](char low, char high) { return static_cast<unsigned char>(c - low) <= high - low; };
      foreign |= static_cast<unsigned char>(!in('A', 'Z') && !in('a', 'z') && !in('/', '9') && c != '+' && c != '-' &&
                                            c != '_');
    }
    return foreign == 0;
  });
}

/// pi keeps a provider's whole reasoning item as JSON in a signature's place. One with a summary is text.
bool is_reasoning_item(std::string_view value) {
  constexpr std::string_view structure =
      "id type reasoning reasoning.encrypted encrypted_content data summary content status completed "
      "format index google-gemini-v1 openai-responses-v1";
  for (bool quoted = false; !value.empty(); quoted = !quoted) {
    const std::string_view part = text::before(value, "\"");
    const bool is_id = text::is_listed(text::before(part, "_"), "rs call tool") && part.size() <= 64 &&
                       std::ranges::all_of(part, text::is_word);
    if (quoted ? !is_id && !text::is_listed(part, structure) && !is_encoded(part) : part.size() > 8) {
      return false;
    }
    value.remove_prefix(std::min(value.size(), part.size() + 1));
  }
  return true;
}

} // namespace

void find_mcp_media(json::Json content, std::vector<json::Json>& values) {
  for (const json::Json block : content.each()) {
    if (const std::string_view type = block["type"].string(); type == "image" || type == "audio") {
      values.push_back(block["data"]);
    } else if (type == "resource") {
      values.push_back(block["resource"]["blob"]);
    }
  }
}

void find_anthropic_blobs(json::Json content, std::vector<json::Json>& values) {
  for (const json::Json block : content.each()) {
    const std::string_view type = block["type"].string();
    if (type == "thinking") {
      values.push_back(block["signature"]);
    } else if (type == "redacted_thinking") {
      values.push_back(block["data"]);
    } else if ((type == "image" || type == "document") && block["source"]["type"].string() != "text") {
      values.insert(values.end(), {block["source"]["data"], block["data"]}); // An MCP server's image has no source.
    } else if (type == "web_search_result") {
      values.push_back(block["encrypted_content"]);
    } else if (type.ends_with("tool_result")) {
      find_anthropic_blobs(block["content"], values);
    }
  }
}

std::vector<std::size_t> opaque_strings(json::Json entry) {
  std::vector<json::Json> values;
  harness_knowing(entry).format.find_opaque(entry, values);
  std::erase_if(values, [](json::Json value) {
    return !(value.string().starts_with("{\"") ? is_reasoning_item(value.string()) : is_encoded(value.string()));
  });
  return entry.ordinals_of(std::move(values));
}

} // namespace annals::harness
