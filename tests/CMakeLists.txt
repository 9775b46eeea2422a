find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX /faults/preload\\.cpp$)
add_library(annals_faults MODULE faults/preload.cpp)
target_compile_options(annals_faults PRIVATE -O0)
target_link_libraries(annals_faults PRIVATE ${CMAKE_DL_LIBS})

add_executable(annals_tests ${test_sources})
add_dependencies(annals_tests annals_program annals_faults)
target_include_directories(annals_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(annals_tests PRIVATE ANNALS_PROGRAM="$<TARGET_FILE:annals_program>"
                                                ANNALS_FAULTS="$<TARGET_FILE:annals_faults>"
                                                ANNALS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising the tests themselves costs minutes and gains nothing.
target_compile_options(annals_tests PRIVATE -O0)
target_link_libraries(annals_tests PRIVATE annals::annals annals_dependencies Catch2::Catch2)
target_precompile_headers(annals_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/precompiled.hpp support/catch.hpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

catch_discover_tests(annals_tests PROPERTIES TIMEOUT 240)
if(DEFINED ENV{ANNALS_TEST_DATA})
  catch_discover_tests(annals_tests TEST_SPEC "[corpus]"
                       PROPERTIES TIMEOUT 300 ENVIRONMENT "ANNALS_TEST_DATA=$ENV{ANNALS_TEST_DATA}")
endif()

find_program(duckdb duckdb NO_CACHE)
if(duckdb)
  catch_discover_tests(annals_tests TEST_SPEC "[duckdb]" PROPERTIES TIMEOUT 300 ENVIRONMENT "ANNALS_DUCKDB=${duckdb}")
endif()

add_test(NAME "the demo runs" COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/demo.sh $<TARGET_FILE:annals_program>)
