#include "redact/secret_names.hpp"

#include "redact/predicates.hpp"
#include "redact/word_list.hpp"
#include "text/text.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace annals::redact {
namespace {

using NameWords = std::span<const std::string_view>;

/// Things that have a password, as in `db_pass`. Compilers and renderers have passes too.
bool is_account_word(std::string_view word) {
  static const WordList words(
      "db database smtp imap mail email user admin root auth login become sudo ssh ftp sftp ldap bind proxy wifi vault "
      "redis mysql mongo postgres pg rabbitmq mqtt keystore");
  return words.has(word);
}

/// After a word such as "token", these words make the value an attribute of the secret, as in TOKEN_URL.
bool is_attribute_word(std::string_view word) {
  static const WordList words(
      "id ids uuid guid sid name names file filename path dir url uri endpoint host arn ref region version type kind "
      "header prefix suffix field param label hint text title message msg error regex pattern format chars charset "
      "alphabet length len size min max count limit usage budget ttl timeout expiry expires expiration at algorithm "
      "alg hash sha digest checksum fingerprint thumbprint public pub address addr contract mint program issuer "
      "audience env var const flag mask oid policy used certificate chain provider");
  return words.has(word);
}

/// Letter case is folded for ASCII only, so other letters are listed in each case.
bool is_foreign_password(std::string_view word, std::string_view previous) {
  static const WordList words(
      "senha contraseña contraseÑa contrasena motdepasse mdp parola şifre Şifre sifre hasło "
      "hasŁo haslo heslo lösenord salasana пароль Пароль ПАРОЛЬ 密码 密碼 口令 パスワード 비밀번호 "
      "khẩu المرور पासवर्ड รหัสผ่าน");
  return words.has(word) ||
         (word.size() >= 8 && (text::ends_caseless(word, "passwort") || text::ends_caseless(word, "kennwort") ||
                               text::ends_caseless(word, "wachtwoord"))) ||
         (text::equal_caseless(word, "passe") && text::is_listed(previous, "de palavra")) ||
         (text::equal_caseless(word, "sandi") && text::equal_caseless(previous, "kata"));
}

Promise promise_of_key(std::string_view word, std::string_view qualifier, bool is_all_caps) {
  static const WordList secret_kinds(
      "api secret private priv access auth signing encryption master license account client app application service "
      "session subscription deploy admin role consumer shared preshared hmac jwt unseal wallet totp");
  if (secret_kinds.has(word.size() > 3 ? word.substr(0, word.size() - 3) : qualifier) ||
      text::ends_caseless(word, "apikey")) {
    return Promise::key;
  }
  const bool is_public =
      text::is_listed(qualifier, "cache primary foreign sort partition idempotency storage gpg pub site");
  return is_all_caps && word.size() == 3 && !qualifier.empty() && !is_public ? Promise::maybe_key : Promise::nothing;
}

/// What the last of `words` promises.
Promise promise_of_last(NameWords words, bool is_all_caps) {
  static const WordList ambiguous_words(
      "auth pass pw credential credentials creds jwt mnemonic clave 密钥 秘钥 令牌 токен Токен");
  static const WordList passwords(
      "pwd psk passcode requirepass masterauth storepass keypass sshpass dbpass rootpw bindpw");
  static const WordList non_secret_qualifiers("is has use show hide forgot require requires public publishable");
  const std::string_view last = words.back().substr(0, words.back().find_last_not_of("0123456789") + 1);
  const std::string_view qualifier = words.size() > 1 ? words[words.size() - 2] : "";
  const auto ends = [last](std::string_view word) { return text::ends_caseless(last, word); };
  const auto is = [last](std::string_view word) { return text::equal_caseless(last, word); };

  if (non_secret_qualifiers.has(qualifier)) {
    return Promise::nothing;
  }
  if (ends("token") || is("authtok")) {
    const bool positional = text::is_listed(
        qualifier, "page next continuation cursor cancel cancellation progress sync idempotency change starting");
    return positional ? Promise::nothing : Promise::key;
  }
  if (ends("key")) {
    return promise_of_key(last, qualifier, is_all_caps);
  }
  if (ends("password") || ends("passwd") || ends("passphrase") || ends("secret") || passwords.has(last) ||
      ((is("pass") || is("pw")) && (is_all_caps ? !qualifier.empty() : is_account_word(qualifier))) ||
      is_foreign_password(last, qualifier)) {
    return Promise::password;
  }
  if (ambiguous_words.has(last) || (is("pat") && !qualifier.empty()) ||
      (is("data") && text::equal_caseless(qualifier, "key")) || (is("salt") && is_all_caps && !qualifier.empty()) ||
      (is("seed") && text::is_listed(qualifier, "otp totp mfa wallet"))) {
    return Promise::maybe_key;
  }
  if (is("authorization")) {
    return Promise::authorization;
  }
  return is("cookie") ? Promise::cookie : Promise::nothing;
}

/// Drops the trailing words that only say which copy of a secret is meant, or how the secret is encoded.
NameWords without_variants(NameWords words) {
  static const WordList variants(
      "prod production dev staging live old new base value b64 base64 hex string plain plaintext");
  while (words.size() > 1 && (variants.has(words.back()) || std::ranges::all_of(words.back(), text::is_digit))) {
    words = words.first(words.size() - 1);
  }
  return words;
}

/// The promise of a word such as "token" when up to three words follow, which may name the secret's owner.
Promise promise_inside(NameWords words, bool is_all_caps) {
  for (std::size_t count = words.size() - 1; count > 0 && count + 3 >= words.size(); --count) {
    if (is_attribute_word(words[count])) {
      break;
    }
    const std::string_view word = words[count - 1];
    const Promise promise = promise_of_last(words.first(count), is_all_caps);
    if (promise == Promise::password && !text::is_listed(word, "pass secret pwd")) {
      const bool names_account = count + 1 == words.size() && is_account_word(words.back());
      return names_account && is_all_caps ? Promise::password : Promise::maybe_key;
    }
    // In code, a bare "token" or "secret" opens many a name of something else.
    if ((promise == Promise::key || promise == Promise::password) && (is_all_caps || count > 1 || word.size() > 6)) {
      return Promise::maybe_key;
    }
  }
  return Promise::nothing;
}

[[gnu::flatten]] Promise promise_of_words(std::string_view name) {
  const std::vector<std::string_view> all = words_of(name, true);
  if (all.empty()) {
    return Promise::nothing;
  }
  const NameWords words = without_variants(all);
  if (is_attribute_word(words.back())) {
    return Promise::nothing;
  }
  const bool is_all_caps = !has_lower(name);
  const Promise promise = promise_of_last(words, is_all_caps);
  return promise != Promise::nothing ? promise : promise_inside(words, is_all_caps);
}

} // namespace

std::vector<std::string_view> words_of(std::string_view text, bool splits_camel_case) {
  std::vector<std::string_view> words;
  words.reserve(8);
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const bool gap = i == text.size() || (!text::is_alnum(text[i]) && text::is_ascii(text[i]));
    if (gap || (splits_camel_case && i > begin && text::is_upper(text[i]) && !text::is_upper(text[i - 1]) &&
                text::is_ascii(text[i - 1]))) {
      if (i > begin) {
        words.push_back(text.substr(begin, i - begin));
      }
      begin = gap ? i + 1 : i;
    }
  }
  return words;
}

Promise promise_of_ending(std::string_view name) {
  const std::vector<std::string_view> words = words_of(name, true);
  return words.empty() ? Promise::nothing : promise_of_last(without_variants(words), !has_lower(name));
}

Promise promise_of(std::string_view name) {
  // A transcript has the same few names over and over, such as "token_count".
  thread_local std::array<std::pair<std::string, Promise>, 256> recent;
  auto& [known, promise] = recent.at(std::hash<std::string_view>()(name) % recent.size());
  if (known != name) {
    promise = promise_of_words(name);
    known = name;
  }
  return promise;
}

bool has_foreign_password_word(std::string_view name) {
  std::string_view previous;
  for (const std::string_view word : words_of(name, true)) {
    if (is_foreign_password(word, previous)) {
      return true;
    }
    previous = word;
  }
  return false;
}

bool mentions_a_secret(std::string_view text) {
  return has_foreign_password_word(text) || std::ranges::any_of(words_of(text, true), [](std::string_view word) {
           return text::is_listed(word, "password passwords passwd passphrase pwd secret secrets token tokens key keys "
                                        "apikey psk auth authorization credential credentials");
         });
}

} // namespace annals::redact
