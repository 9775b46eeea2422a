#include "os/interruption.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "store/record_info.hpp"
#include "json/writer.hpp"

#include <annals/agent.hpp>
#include <annals/program.hpp>

namespace annals {

std::uint32_t store_format() {
  return store::growing_format_version;
}

void become_annals_program(const char* first_argument) {
  os::defer_interruptions();
  os::note_invocation(first_argument);
  os::keep_freed_memory();
}

void write_json(const Error& error, const Write& write, bool in_array) {
  json::Writer json;
  if (const auto* unknown = dynamic_cast<const NoSuchAgent*>(&error)) {
    json.field("available", unknown->available());
  }
  json.key("error").object([&] { json.field("code", error.code()).field("message", std::string_view(error.what())); });
  write((in_array ? "]," : "{") + json.text() + "}\n");
}

} // namespace annals
