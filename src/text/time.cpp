#include "text/time.hpp"

#include "text/text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace annals::text {
namespace {

namespace chrono = std::chrono;

/// Consumes the fields of a time, and remembers whether any was wrong.
struct TimeScanner {
  std::string_view rest;
  bool valid = true;

  bool skip(std::string_view any_of) {
    const bool found = !rest.empty() && is_one_of(rest.front(), any_of);
    rest.remove_prefix(found ? 1 : 0);
    return found;
  }

  int number(int min_digits, int max_digits, int max_value) {
    int value = 0;
    int digits = 0;
    for (; digits < max_digits && !rest.empty() && is_digit(rest.front()); ++digits) {
      value = (value * 10) + (rest.front() - '0');
      rest.remove_prefix(1);
    }
    valid = valid && digits >= min_digits && value <= max_value;
    return value;
  }

  chrono::milliseconds time_of_day() {
    chrono::milliseconds time = chrono::hours(number(1, 2, 23));
    skip(":");
    time += chrono::minutes(number(2, 2, 59));
    if (skip(":")) {
      time += chrono::seconds(number(2, 2, 60));
    }
    if (skip(".,")) {
      for (int scale = 100; !rest.empty() && is_digit(rest.front()); scale /= 10) {
        time += chrono::milliseconds(number(1, 1, 9) * scale);
      }
    }
    return time;
  }

  chrono::minutes zone() {
    rest = trimmed(rest);
    if (rest == "Z" || is_listed(rest, "z utc gmt")) {
      rest = {};
      return {};
    }
    const int sign = rest.front() == '-' ? -1 : 1;
    valid = skip("+-") && valid;
    const int hours = number(2, 2, 23);
    skip(":");
    return chrono::minutes(sign * ((hours * 60) + number(0, 2, 59)));
  }
};

} // namespace

std::optional<WrittenTime> read_time(std::string_view text) {
  TimeScanner scanner{trimmed(text)};
  const chrono::year year(scanner.number(4, 4, 9999));
  const int digits = scanner.skip("-/.") ? 1 : 2;
  const chrono::month month(static_cast<unsigned>(scanner.number(digits, 2, 12)));
  scanner.skip("-/.");
  const chrono::year_month_day date(year, month, chrono::day(static_cast<unsigned>(scanner.number(digits, 2, 31))));
  WrittenTime written{.has_time_of_day = scanner.skip("Tt _")};
  chrono::milliseconds time{};
  if (written.has_time_of_day) {
    scanner.rest = trimmed(scanner.rest);
    time = scanner.time_of_day();
    if (!scanner.rest.empty()) {
      written.offset = chrono::milliseconds(scanner.zone()).count();
    }
  }
  if (!scanner.valid || !scanner.rest.empty() || !date.ok()) {
    return std::nullopt;
  }
  written.clock = (chrono::sys_days(date) + time).time_since_epoch().count();
  return written;
}

[[gnu::flatten]] std::optional<std::int64_t> parse_time(std::string_view text) {
  const std::optional<WrittenTime> written = read_time(text);
  return written ? std::optional(written->clock - written->offset.value_or(0)) : std::nullopt;
}

std::int64_t now() {
  return chrono::floor<chrono::milliseconds>(chrono::system_clock::now()).time_since_epoch().count();
}

std::string format_time(std::int64_t milliseconds) {
  // A source may state any number, and RFC 3339 has only the years 0 to 9999.
  constexpr std::int64_t earliest = -62'167'219'200'000;
  constexpr std::int64_t latest = 253'402'300'799'999;
  const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds(std::clamp(milliseconds, earliest, latest))};
  const auto day = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss time(moment - day);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), time.hours().count(),
                     time.minutes().count(), time.seconds().count(), time.subseconds().count());
}

std::string format_day(std::int64_t milliseconds) {
  return std::string(before(format_time(milliseconds), "T"));
}

} // namespace annals::text
