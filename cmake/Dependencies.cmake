# System packages only. bootstrap.sh names the Debian package of each.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(ANNALS_SYSTEM REQUIRED IMPORTED_TARGET re2 libhs libgit2 libzstd sqlite3 libcrypto)

add_library(annals_dependencies INTERFACE)
target_link_libraries(annals_dependencies INTERFACE Threads::Threads fmt::fmt simdjson::simdjson
                                                    tomlplusplus::tomlplusplus PkgConfig::ANNALS_SYSTEM)
