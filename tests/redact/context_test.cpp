#include "support/engine.hpp"

#include "redact/line_prefix.hpp"
#include "text/text.hpp"

#include <fmt/format.h>

namespace annals::test {
namespace {

/// Each @@ in `pattern` becomes a value of its own, made from `sample`. Exactly those values must be masked.
void check_context(Engine& engine, const std::string& pattern, std::string_view sample = "aB1cD2{alnum:10}") {
  std::mt19937 random(1);
  std::string text = pattern;
  for (std::size_t at = text.find("@@"); at != npos; at = text.find("@@", at)) {
    const std::string value = expanded(sample, random);
    text.replace(at, 2, value);
    at += value.size();
  }
  std::string output = engine("[" + json_string(text) + "]");
  for (const char* mask : {"[password]", "[cookie]", "[secret]", "[recovery-code]", "[seed-phrase]"}) {
    output = replaced(output, mask, "@@");
  }
  CHECK(output == "[" + json_string(pattern) + "]");
}

/// `pattern` as it is, and as readers, grep and diff print it.
std::vector<std::string> printed_forms(std::string_view pattern) {
  std::vector<std::string> forms;
  for (const char* prefix : {"", "{:6}→", "{:6}\t", "deploy/app.yaml:{}:", "deploy/app.yaml-{}-", "+"}) {
    std::string form;
    int number = 8;
    for (std::string_view rest = pattern; !rest.empty(); ++number) {
      form.append(fmt::format(fmt::runtime(prefix), number)).append(text::take_line(rest));
    }
    forms.push_back(form);
  }
  return forms;
}

void check_printed(std::initializer_list<const char*> patterns, std::string_view sample = "aB1cD2{alnum:10}") {
  Engine engine;
  for (const char* pattern : patterns) {
    for (const std::string& form : printed_forms(pattern)) {
      check_context(engine, form, sample);
    }
  }
}

} // namespace

TEST_CASE("context: a line's prefix ends where the file's own text begins") {
  CHECK(redact::line_prefix_length("    12→  a: b") == 9);
  CHECK(redact::line_prefix_length("src/a-b.yml-7-  a: b") == 14);
  CHECK(redact::line_prefix_length("+  a: b") == 1);
  CHECK(redact::line_prefix_length("name: a.b") == 0);
  CHECK(redact::line_prefix_length("") == 0);
  CHECK(redact::indentation_of("3\t  a: b") == 2);
  CHECK(redact::indentation_of("+  a: b") == redact::indentation_of("   a: b"));
}

TEST_CASE("context: a name and its value are joined across lines, whatever a tool puts in front of them") {
  check_printed(
      {"env:\n  - name: MAIL_PASSWORD\n    value: @@\n  - name: MAIL_HOST\n    value: relay2024",
       "env:\n  - name: MAIL_PASSWORD\n    valueFrom:\n      name: mail\n  - name: BUILD\n    value: aB1cD2eF3gH4",
       "mail:\n  apiToken: |\n    @@\n    @@\n  host: relay", "API_KEY = (\n    \"@@\"\n    \"@@\"\n)",
       "{\n  \"Name\": \"/shop/mail/password\",\n  \"Version\": 3,\n  \"Value\": \"@@\"\n}",
       "variable \"mail_password\" {\n  type    = string\n  default = \"@@\"\n}",
       "<property>\n  <name>mail.password</name>\n  <value>@@</value>\n</property>",
       "machine files\n  login kim\n  password @@\n", "Here is the password:\n\n```\n@@\n```"},
      "aB1cD2eF3gH4{alnum:12}");
}

TEST_CASE("context: a column under a secret-like heading is masked, and no other") {
  check_printed(
      {" id | password | build\n----+----------+------\n  1 | @@ | aB1cD2eF3gH4\n  2 |  | x\n  3 | @@ | y\n(3 rows)",
       "+------+---------+\n| user | api_key |\n+------+---------+\n| kim  | @@ |\n+------+---------+",
       "┌──────┬──────────┐\n│ user │ password │\n├──────┼──────────┤\n│ kim  │ @@ │\n└──────┴──────────┘",
       "id|user|password\n1|kim|@@\n2|lee|@@", "| Role | **Password** |\n|:--|:--|\n| admin | `@@` |",
       "\"name\",\"password\"\n\"Lee, Kim\",\"@@\"", "user;Passwort;role\nkim;@@;admin",
       "id\tpassword\trole\n1\t@@\tadmin", "USER   PASSWORD   ROLE\nkim    @@   admin",
       "Service,Login,Admin password\nwiki,kim,@@", "| User | kim |\n| Password | @@ |",
       "INSERT INTO t (id, made, password) VALUES\n  (1, f(2, 3), '@@'),\n  (2, 'it''s, so', '@@');",
       "| Column | Password |\n|---|---|\n| type | varchar(255) |\n| hash | argon2id |\n| since | 2026-01-04 |"});
  Engine engine;
  check_context(engine, "COPY t (id, password, role) FROM stdin;\n1\t@@\tadmin\n2\t@@\tstaff\n");
  check_context(engine, "user,password\n" + repeated("kim,@@\n", 200), "Maple{digit:3}");
}

TEST_CASE("context: the data of a Kubernetes Secret is masked, and that of its neighbours is not") {
  check_printed(
      {"apiVersion: v1\ndata:\n  dsn: @@\n  tls.pem: @@\nkind: Secret\nmetadata:\n  uid: aB1cD2eF3gH4",
       "kind: Secret\nmetadata:\n  name: mail\nstringData:\n  host: relay\n  smtp: @@\n---\ndata:\n  a: aB1cD2eF3gH4",
       "{\n  \"data\": {\n    \"dsn\": \"@@\"\n  },\n  \"kind\": \"Secret\"\n}"});
  Engine engine;
  check_context(engine, "items:\n- apiVersion: v1\n  data:\n    a: @@\n  kind: Secret\n- apiVersion: v1\n  data:\n"
                        "    a: aB1cD2eF3gH4\n  kind: ConfigMap");
}

TEST_CASE("context: a URL's secret is found however far it lies from the scheme") {
  Engine engine;
  check_context(engine, "see https://" + std::string(60, 'k') + ":@@@example.com/a", "aB1cD2{alnum:240}");
  for (const std::size_t depth : {1U, 400U}) {
    const std::string url = "see https://example.com/" + std::string(depth, 'a') + "/session_";
    CHECK(engine("/tmp/session_aB1cD2eF3gH4iJ5k " + url + "aB1cD2eF3gH4iJ5l") ==
          "/tmp/session_aB1cD2eF3gH4iJ5k " + url + "[session-url]");
  }
}

TEST_CASE("context: each password of a command is masked, and a later command's flag does not take its place") {
  Engine engine;
  check_context(engine,
                GENERATE("sshpass -p @@ ssh -p 2222 kim@host", "sshpass -p@@ scp -p notes host:",
                         "sshpass -p @@ ssh host 'mysql -u root -p@@ shop'", "mysql -p@@ shop && mkdir -parents",
                         "docker login -p @@ && docker run -p 8080:80 shop", "redis-cli -a @@ ping && ls -a /tmp/dump",
                         "http -a kim:@@ example.com -a host:name", "lftp -u kim,@@ host -e mirror -u one,two",
                         "curl -b sid=@@ -b csrf=@@ example.com", "curl -u kim:@@ --proxy-user 'kim:@@' example.com",
                         "ssh-keygen -p -P @@ -N '@@' -f id", "ssh-keygen -p -P old \\\n  -N @@",
                         "snmpget -v3 -u kim -a SHA -A @@ -x AES -X @@ switch", "xfreerdp /p:@@ /v:host /gp:@@"));
}

TEST_CASE("context: both sides of a diff are masked") {
  Engine engine;
  for (const char* pattern :
       {"MAIL_PASSWORD=[-@@-]{+@@+}", "[-MAIL_PASSWORD=@@-]{+MAIL_PASSWORD=@@+}",
        "   - name: MAIL_PASSWORD\n-    value: \"@@\"\n+    value: \"@@\"", "~ password = \"@@\" -> \"@@\""}) {
    check_context(engine, pattern);
  }
}

TEST_CASE("context: punctuation does not cut an unquoted password short") {
  Engine engine;
  for (const char mark : std::string_view(",;&#)}]([{<>|'*$%=:")) {
    for (const char* pattern : {"try password=@@ user=kim", "MAIL_PASSWORD=@@\nPORT=25", "  password: @@ # rotated"}) {
      check_context(engine, pattern, fmt::format("Hq4{}xT7vB2kW9z", mark));
    }
  }
  check_context(engine, "MAIL_PASSWORD=@@\nPORT=25", "Hq4xT7vB 2kW9zR5n");
  check_context(engine, "PGPASSWORD=@@ psql");
  check_context(engine, "user=kim,password=@@,domain=Shop2");
  check_context(engine, "connect(password=@@)");
}

TEST_CASE("context: a list of recovery codes is masked to its end") {
  check_printed({"Backup codes (each works once):\n\n1. @@\n2. @@\n3. @@\n\nStore them offline."}, "4{hex:4}-{hex:5}");
  check_printed({"recovery_codes = [\"@@\", \"@@\"]"}, "4{digit:3} {digit:4}");
}

TEST_CASE("context: a seed phrase is masked without the words around it") {
  Engine engine;
  const std::string phrase = "orbit lunar velvet canal spoon timber eager noble pilot quiz ranch solid";
  check_context(engine, "my seed phrase is @@. Please restore it", phrase);
  check_context(engine, "Mnemonic:\n@@\nnever share this", phrase);
  check_context(engine, "Seed words:\n 1. @@\n\nWrite them down",
                "orbit\n 2. lunar\n 3. velvet\n 4. canal\n 5. spoon\n 6. timber\n 7. eager\n 8. noble\n 9. pilot\n10. "
                "quiz\n11. ranch\n12. solid");
  CHECK(engine(R"({"mnemonic":")" + phrase + "\"}") == R"({"mnemonic":"[seed-phrase]"})");
}

TEST_CASE("context: text of nothing but labels is scanned to its end") {
  Engine engine;
  for (const char* part : {"user,password\nkim,Maple41\n", "a|password|", "kind: Secret\ndata:\n  a: aB1cD2eF3gH4\n",
                           "(password) values ('Maple41'),", "name: token ", "password for ", "mnemonic orbit ",
                           "backup code 12345678 ", "login: a / ", "ldapsearch -x "}) {
    INFO(part);
    CHECK(engine(fmt::format("[{},\"{}\"]", json_string(repeated(part, 30'000)), token()))
              .ends_with("\"[github-token]\"]"));
  }
}

} // namespace annals::test
