# Writes the source file that defines built_in_rule_files(), and names it in `result`.
function(annals_embed_rules result)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/redact/rules/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(literals "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND literals "R\"rules(${text})rules\",\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/built_in_rule_files.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "redact/built_in_rules.hpp"

std::vector<std::string_view> annals::redact::built_in_rule_files() {
  return {@literals@};
}
]])
  set(${result} ${source} PARENT_SCOPE)
endfunction()
