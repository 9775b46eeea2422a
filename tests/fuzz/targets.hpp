// Each target takes any bytes, and throws std::logic_error if what a parser makes of them breaks one of its promises.
#pragma once

#include <map>
#include <string_view>

namespace annals::test {

using FuzzTarget = void (*)(std::string_view);

const std::map<std::string_view, FuzzTarget>& fuzz_targets();

} // namespace annals::test
