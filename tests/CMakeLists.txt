find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/(bench/tune_sieve|faults/preload|fuzz/main|package/consumer/main)\\.cpp$")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(annals_faults MODULE faults/preload.cpp)
  target_compile_options(annals_faults PRIVATE -O0 -fno-sanitize=all)
  target_link_options(annals_faults PRIVATE -fno-sanitize=all)
  target_link_libraries(annals_faults PRIVATE ${CMAKE_DL_LIBS})
  set(faults $<TARGET_FILE:annals_faults>)
else()
  list(FILTER test_sources EXCLUDE REGEX /faults/[^/]+$)
endif()

# An object file is linked before the library's members, so this program takes the POSIX path.
add_executable(annals_posix ../src/cli/main.cpp ../src/os/system_posix.cpp)
set_target_properties(annals_posix PROPERTIES OUTPUT_NAME annals RUNTIME_OUTPUT_DIRECTORY posix)
target_include_directories(annals_posix PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(annals_posix PRIVATE annals_verbs)

set(program $<TARGET_FILE:annals_program>)
set(posix_program $<TARGET_FILE:annals_posix>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  function(annals_emulate variable folder)
    set(binary ${${variable}})
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/annals)
    file(READ support/emulated.sh.in text)
    string(CONFIGURE "${text}" text @ONLY)
    file(GENERATE OUTPUT ${wrapper} CONTENT "${text}" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(${variable} ${wrapper} PARENT_SCOPE)
  endfunction()
  annals_emulate(program emulated)
  annals_emulate(posix_program emulated/posix)
endif()

# These are compiled in every build, so that they are checked.
add_library(annals_consumer OBJECT package/consumer/main.cpp)
target_link_libraries(annals_consumer PRIVATE annals::annals)
add_library(annals_fuzz_main OBJECT fuzz/main.cpp)
target_include_directories(annals_fuzz_main PUBLIC . ${PROJECT_SOURCE_DIR}/src)
add_executable(annals_tune_sieve bench/tune_sieve.cpp)
target_include_directories(annals_tune_sieve PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(annals_tune_sieve PRIVATE annals annals_dependencies)
if(ANNALS_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*targets.cpp fuzz/input.cpp)
  add_executable(annals_fuzz ${fuzz_sources})
  target_compile_options(annals_verbs PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_definitions(annals_fuzz PRIVATE ANNALS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(annals_fuzz PRIVATE annals_fuzz_main annals_verbs annals_dependencies -fsanitize=fuzzer)
endif()

string(COMPARE NOTEQUAL "${ANNALS_SANITIZE}" "" sanitized)
add_executable(annals_tests ${test_sources})
add_dependencies(annals_tests annals_program annals_posix)
if(faults)
  add_dependencies(annals_tests annals_faults)
endif()
target_include_directories(annals_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(annals_tests PRIVATE ANNALS_PROGRAM="${program}"
                                                ANNALS_POSIX="${posix_program}"
                                                ANNALS_FAULTS="${faults}"
                                                ANNALS_SANITIZED=${sanitized}
                                                ANNALS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising the tests themselves costs minutes and gains nothing.
target_compile_options(annals_tests PRIVATE -O0)
target_link_libraries(annals_tests PRIVATE annals_verbs annals_dependencies PkgConfig::ANNALS_CRYPTO Catch2::Catch2)
target_precompile_headers(annals_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/precompiled.hpp support/catch.hpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
annals_join_folders(annals_tests APART support/main)

function(annals_skipped name reason)
  add_test(NAME ${name} COMMAND sh -c [[echo "Skipped: $0"; exit 77]] ${reason})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  catch_discover_tests(annals_tests TEST_SPEC "~[.]~[linux]" PROPERTIES TIMEOUT 240)
  annals_skipped("tests/faults, and the tests tagged linux" "they need LD_PRELOAD, /dev/full, ulimit -v or Linux's script.")
elseif(CMAKE_CROSSCOMPILING_EMULATOR)
  catch_discover_tests(annals_tests TEST_SPEC "~[.]~[native]" PROPERTIES TIMEOUT 1800)
  add_test(NAME "the demo runs" COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/demo.sh ${program})
  annals_skipped("the tests tagged native, and those of packages and clients" "the program runs in an emulator.")
  return()
else()
  catch_discover_tests(annals_tests PROPERTIES TIMEOUT 240)
endif()
if(DEFINED ENV{ANNALS_TEST_DATA})
  catch_discover_tests(annals_tests TEST_SPEC "[corpus]"
                       PROPERTIES TIMEOUT 300 ENVIRONMENT "ANNALS_TEST_DATA=$ENV{ANNALS_TEST_DATA}")
endif()

find_program(duckdb duckdb NO_CACHE)
if(duckdb)
  catch_discover_tests(annals_tests TEST_SPEC "[duckdb]" PROPERTIES TIMEOUT 300 ENVIRONMENT "ANNALS_DUCKDB=${duckdb}")
endif()

find_program(spark spark-submit NO_CACHE)
if(spark)
  catch_discover_tests(annals_tests TEST_SPEC "[spark]" PROPERTIES TIMEOUT 600 ENVIRONMENT "ANNALS_SPARK=${spark}")
endif()

# Reftable needs git 2.45.
find_program(new_git git HINTS ENV ANNALS_NEW_GIT_DIR NO_CACHE)
execute_process(COMMAND ${new_git} --version OUTPUT_VARIABLE git_version)
string(REGEX MATCH "[0-9]+\\.[0-9]+" git_version "${git_version}")
if(git_version VERSION_GREATER_EQUAL 2.45)
  catch_discover_tests(annals_tests TEST_SPEC "[reftable]" PROPERTIES TIMEOUT 240 ENVIRONMENT "ANNALS_NEW_GIT=${new_git}")
endif()

# Tests that drive the program with a real client. They need the packages of package.json, which .ci/run installs.
find_program(node node NO_CACHE)
find_path(node_modules playwright-core PATHS ${PROJECT_SOURCE_DIR}/build/node/node_modules NO_DEFAULT_PATH NO_CACHE)
file(GLOB_RECURSE client_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cjs)
foreach(test IN LISTS client_tests)
  if(node AND node_modules)
    add_test(NAME ${test} COMMAND ${node} ${CMAKE_CURRENT_SOURCE_DIR}/${test} $<TARGET_FILE:annals_program>)
    set_tests_properties(${test} PROPERTIES TIMEOUT 240 SKIP_RETURN_CODE 77 ENVIRONMENT NODE_PATH=${node_modules})
  else()
    annals_skipped(${test} "the packages of tests/package.json are not in build/node.")
  endif()
endforeach()

add_test(NAME "the demo runs" COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/demo.sh $<TARGET_FILE:annals_program>)
add_test(NAME "the bootstrap asks Homebrew for what a Mac lacks" COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/homebrew.sh)
add_test(NAME "the command reference is that of the program"
         COMMAND sh -c [["$0" markdown | diff - "$1"]] $<TARGET_FILE:annals_manual> ${PROJECT_SOURCE_DIR}/docs/commands.md)

if(NOT ANNALS_SANITIZE)
  add_test(NAME "an installation works outside the checkout"
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/installed.sh ${PROJECT_BINARY_DIR}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  list(JOIN CMAKE_PREFIX_PATH : prefixes)
  set_tests_properties("an installation works outside the checkout"
                       PROPERTIES ENVIRONMENT_MODIFICATION CMAKE_PREFIX_PATH=path_list_append:${prefixes})
endif()
# Only a build against Debian's own libraries can name their packages.
if(NOT ANNALS_SANITIZE AND EXISTS /etc/debian_version AND ANNALS_GIT_PREFIX STREQUAL /usr)
  add_test(NAME "the Debian package works, and names what it needs"
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/deb.sh ${PROJECT_BINARY_DIR})
  set_tests_properties("an installation works outside the checkout" "the Debian package works, and names what it needs"
                       PROPERTIES RESOURCE_LOCK install_manifest)
endif()
