// Secrets whose context lies in other strings of a list or an object.
#include "support/engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace annals::test {
namespace {

/// The arguments that a shell would make of `command`.
Strings arguments_of(const std::string& command) {
  Strings words{""};
  char quote = '\0';
  for (const char c : replaced(std::string(text::before(command, " > ")), "\\\n", "")) {
    if (quote == '\0' && c == ' ') {
      words.emplace_back();
    } else if (quote == '\0' ? text::is_one_of(c, "\"'") : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

std::string in_string(const std::string& text) {
  return "[" + json_string(text) + "]";
}

/// Lines of JSON that hold `words`, in each way in which a transcript may.
Strings lists_of(const Strings& words) {
  const auto joined = [&](const char* between, std::size_t first = 0) {
    return fmt::to_string(fmt::join(std::span(words).subspan(first), between));
  };
  const std::string array = fmt::format(R"({{"id":"c","command":["{}"],"cwd":"x"}})", joined(R"(",")"));
  const std::string with_args =
      fmt::format(R"({{"command": "{}", "args": ["{}"]}})", words.front(), joined(R"(", ")", 1));
  return {array,
          with_args,
          in_string(array),
          in_string(in_string(with_args)),
          fmt::format("{{\n  \"argv\": [\n    \"{}\"\n  ]\n}}\n", joined("\",\n    \"")),
          in_string(fmt::format("subprocess.run(['{}'], check=True)", joined("', '"))),
          in_string(fmt::format("     7→run([\n     8→    \"{}\",\n     9→])", joined("\",\n     8→    \""))),
          in_string(fmt::format("spawn('{}', ['{}']);", words.front(), joined("', '", 1))),
          in_string(fmt::format("+  command:\n+    - {}\n+  ports: []", joined("\n+    - "))),
          in_string(fmt::format("command:\n- \"{}\"\nargs:\n- \"{}\"\n", words.front(), joined("\"\n- \"", 1)))};
}

/// Each @@ in `pattern` becomes a value made from `sample`. Exactly those must be masked, and nothing more next time.
void check_values(Engine& engine, const std::string& pattern, std::string_view sample) {
  std::mt19937 random(1);
  std::string text = pattern;
  for (std::size_t at = text.find("@@"); at != npos; at = text.find("@@", at)) {
    text.replace(at, 2, expanded(sample, random));
  }
  const std::string once = engine.filtered(text);
  CHECK(engine.filtered(once) == once);
  std::string output = with_plain_masks(once);
  for (const char* mask : {"[password]", "[secret]", "[cookie]", "[private-key]"}) {
    output = replaced(output, mask, "@@");
  }
  CHECK(output == pattern);
}

} // namespace

TEST_CASE("what a rule masks on a command line, it masks in a list of arguments") {
  Engine engine;
  std::mt19937 random(1);
  std::size_t commands = 0;
  for (const RuleSamples& rule : rule_samples()) {
    if (!text::is_listed(rule.id, "curl-user httpie-user remote-client-password openssl-cipher-key short-password-flag "
                                  "curl-cookie password-flag login-flag archive-password positional-password "
                                  "share-password stored-secret")) {
      continue;
    }
    for (const std::string& sample : rule.match) {
      const Planted planted(sample, random);
      ++commands;
      for (const std::string& list : lists_of(arguments_of(planted.before + "@@" + planted.after))) {
        check_values(engine, list, planted.secret);
      }
    }
  }
  CHECK(commands > 30);
}

TEST_CASE("a list of arguments without a secret stays as it is") {
  Engine engine;
  for (const char* command : {"mysql -u root -p app", "docker run --name mysql -p 3306:3306 mysql",
                              "redis-cli -a $PASSWORD ping", "ssh-keygen -N x -f id_ed25519", "git log -p Maple41",
                              "curl -u user:password example.com", "vault login -method=oidc"}) {
    for (const std::string& list : lists_of(arguments_of(command))) {
      CHECK(engine(list) == list);
    }
  }
  for (const char* text : {R"({"a":["sshpass","-p"],"Maple41":"x"})", R"([["sshpass","-p"],["Maple41"]])",
                           R"({"lines":["+sshpass","-p"," Maple41"]})", R"(["run('sshpass', '-p', word, 'Maple41');"])",
                           R"(["a = ['sshpass', '-p']\nb = ['Maple41']"])", R"(["sshpass","-p","","Maple41"])"}) {
    CHECK(engine(text) == text);
  }
}

TEST_CASE("a password with a shell's punctuation is masked whole in a list, and then wherever it recurs") {
  Engine engine({}, {}, true);
  CHECK(engine(R"({"argv":["ldapsearch","-w","aB1c;D2 eF&3gH4"]})") == R"({"argv":["ldapsearch","-w","[password]"]})");
  CHECK(engine(R"({"argv":["7z","x","-pkL6m|N7oP8qR"]})") == R"({"argv":["7z","x","-p[password]"]})");
  CHECK(engine("it was kL6m|N7oP8qR then") == "it was [secret] then");
}

TEST_CASE("the answer to a list of arguments that asks for a secret is masked") {
  Engine engine;
  for (const char* command :
       {R"([\"printenv\",\"DB_PASSWORD\"])", R"([\"terraform\",\"output\",\"-raw\",\"db_password\"])"}) {
    const std::string lines = fmt::format(
        R"({{"type":"response_item","payload":{{"type":"function_call","name":"shell","call_id":"c1","arguments":"{{\"command\":{}}}"}}}})"
        "\n"
        R"({{"type":"response_item","payload":{{"type":"function_call_output","call_id":"c1","output":"@@"}}}})"
        "\n",
        command);
    check_values(engine, lines, "aB1cD2{alnum:10}");
  }
}

TEST_CASE("a web key and a Kubernetes Secret are known by their other members, however they are written") {
  Engine engine;
  for (
      const std::string object :
      {R"({"d":"@@","x":"public","kty":"OKP"})",
       R"({"keys": [{"kty": "RSA", "p": "@@", "q": "@@"}, {"kty": "oct", "k": "@@"}]})",
       R"({"data":{"a":"@@","b":"@@"},"kind":"Secret","metadata":{"name":"}{"}})",
       R"({"items":[{"kind":"ConfigMap","data":{"a":"aB1cD2eF3gH4"}},{"kind":"Secret","metadata":{},"stringData":{"a":"@@"}}]})",
       R"({"Parameter":{"Type":"SecureString","Value":"@@"}})"}) {
    for (const std::string& form :
         {object, in_string(object), in_string(in_string(object)), in_string("it's " + replaced(object, "\"", "'")),
          in_string("  3→" + replaced(object, ",", ",\n  4→  "))}) {
      check_values(engine, form, "aB1cD2{alnum:38}");
    }
  }
  check_values(engine, in_string("{\n  kty: 'EC',\n  d: '@@',\n  kid: 'cut o"), "aB1cD2{alnum:38}");
  check_values(engine, R"({"data":{"a":"@@"},"note":"{'kind':'Secret','data':{'a':'@@'}}","kind":"Secret"})",
               "aB1cD2{alnum:38}");
}

TEST_CASE("every secret in a list is masked, and no other item") {
  Engine engine;
  for (const char* text :
       {"api_keys = [\"@@\", \"@@\"]", "API_KEYS=@@,@@\nBUILD=aB1cD2eF3gH4iJ5kL6mN7", "API_KEYS=\"@@, @@\"",
        "API_KEYS=@@", "tokens: [@@, @@]", "'passwords' => ['none', '@@']",
        "api_keys = [\n  '@@',  # first\n  '@@',\n]\nid = 'aB1cD2eF3gH4iJ5kL6mN7'",
        "  api_keys:\n    - @@\n    - \"@@\"\n  ids:\n    - aB1cD2eF3gH4iJ5kL6mN7", "token:\n- @@\n- @@\n",
        "secrets:\n  - db_password\n  - stripe_key_2024", "max_tokens=4096, model=aB1cD2eF3gH4iJ5kL6mN7",
        "tokens = [\"identifier\", \"whitespace\"]"}) {
    check_values(engine, in_string(text), "aB1cD2{alnum:22}");
  }
  for (const char* entry : {R"({"api_keys": [ "@@", "@@" ],"id":"aB1cD2eF3gH4iJ5kL6mN7"})",
                            R"({"env":{"API_KEYS":"@@,@@"}})", R"({"tokens":"auto","aB1cD2eF3gH4iJ5kL6mN7":1})"}) {
    check_values(engine, entry, "aB1cD2{alnum:22}");
  }
}

} // namespace annals::test
