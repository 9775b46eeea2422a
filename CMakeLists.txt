cmake_minimum_required(VERSION 3.22)
project(annals VERSION 0.1.0 LANGUAGES CXX)

option(ANNALS_TESTS "Build the tests" OFF)
option(ANNALS_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A designated initialiser leaves out the members that keep their defaults.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${ANNALS_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)
include(cmake/EmbedRules.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(REMOVE_ITEM library_sources ${program_sources})
annals_embed_rules(embedded_rules)

add_library(annals STATIC ${library_sources} ${embedded_rules})
add_library(annals::annals ALIAS annals)
target_compile_features(annals PUBLIC cxx_std_20)
target_include_directories(annals PUBLIC include PRIVATE src)
target_link_libraries(annals PRIVATE annals_dependencies)
target_precompile_headers(annals PRIVATE src/precompiled.hpp)

add_executable(annals_program ${program_sources})
set_target_properties(annals_program PROPERTIES OUTPUT_NAME annals)
target_include_directories(annals_program PRIVATE src)
target_compile_definitions(annals_program PRIVATE ANNALS_VERSION="${PROJECT_VERSION}")
target_link_libraries(annals_program PRIVATE annals::annals CLI11::CLI11 fmt::fmt)
target_precompile_headers(annals_program PRIVATE src/precompiled.hpp)

if(ANNALS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
