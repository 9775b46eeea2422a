#include "redact/finders/finders.hpp"

#include <map>

namespace annals::redact {

Finder finder_named(const std::string& name) {
  static const std::map<std::string, Finder> finders{{"", nullptr},
                                                     {"private-key", find_private_key},
                                                     {"assignment", find_assignment},
                                                     {"seed-phrase", find_seed_phrase},
                                                     {"recovery-code", find_recovery_codes},
                                                     {"login-pair", find_login_pair},
                                                     {"home", find_any_home},
                                                     {"email", find_email},
                                                     {"ipv4", find_ipv4},
                                                     {"ipv6", find_ipv6},
                                                     {"mac-address", find_mac_address},
                                                     {"lan-hostname", find_lan_hostname},
                                                     {"card-number", find_card_number},
                                                     {"iban", find_iban},
                                                     {"phone-number", find_phone_number},
                                                     {"labelled-phone", find_labelled_phone},
                                                     {"labelled-account", find_labelled_account},
                                                     {"labelled-national-id", find_labelled_national_id}};
  return finders.at(name);
}

std::optional<Shape> shape_named(const std::string& name) {
  static const std::map<std::string, std::optional<Shape>> shapes{{"", std::nullopt},
                                                                  {"at-sign", Shape::at_sign},
                                                                  {"dotted-digits", Shape::dotted_digits},
                                                                  {"colon-groups", Shape::colon_groups},
                                                                  {"hex-pairs", Shape::hex_pairs},
                                                                  {"long-number", Shape::long_number},
                                                                  {"phone-number", Shape::phone_number},
                                                                  {"iban", Shape::iban},
                                                                  {"starred-hex", Shape::starred_hex}};
  return shapes.at(name);
}

Screen screen_of(Finder finder) {
  if (finder == find_labelled_phone || finder == find_labelled_account || finder == find_labelled_national_id) {
    return may_start_a_label;
  }
  const bool is_at_name = finder == find_assignment || finder == find_seed_phrase || finder == find_recovery_codes ||
                          finder == find_login_pair;
  return is_at_name ? may_end_a_name : nullptr;
}

} // namespace annals::redact
