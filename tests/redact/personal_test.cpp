#include "redact/name_class.hpp"
#include "support/engine.hpp"

namespace annals::test {
namespace {

/// Checks that `name` gets a mask of `kind` in place of each WHO, in text and in a JSON string, and nowhere else.
void check_name_masks(Engine& engine, std::string_view name, const std::string& kind,
                      std::initializer_list<const char*> texts) {
  for (const std::string text : texts) {
    for (const std::string& form : {text, "[" + json_string(text) + "]"}) {
      CHECK(engine(replaced(form, "WHO", name)) == replaced(form, "WHO", "[" + kind + "]"));
    }
  }
}

} // namespace

TEST_CASE("a name is distinctive only if no ordinary word is spelt so") {
  using enum redact::NameClass;
  for (const char* name :
       {"", "jo", "ubuntu", "postgres", "developer", "ec2-user", "localhost", "raspberrypi", "build-server-02"}) {
    CHECK(redact::class_of_name(name) == generic);
  }
  for (const char* name : {"kim", "max", "mark", "falcon", "strength", "enterprise", "lighthouse", "infrastructure",
                           "constellation", "cwd", "sha256", "3f2a9c1b7d4e"}) {
    INFO(name);
    CHECK(redact::class_of_name(name) == ambiguous);
  }
  for (const char* name :
       {"jkowalski", "kim.lee", "kim1987", "józef", "ip-172-31-5-9", "kims-thinkpad", "wolfsbanegrove"}) {
    INFO(name);
    CHECK(redact::class_of_name(name) == distinctive);
  }
}

TEST_CASE("a distinctive login or host name is masked wherever it is a word") {
  Engine engine({}, {.home = "/home/jkowalski", .logins = {"jk.admin7"}, .hosts = {"kims-thinkpad.corp.example"}});
  check_name_masks(engine, "jkowalski", "login",
                   {"WHO", "role \"WHO\" is missing", "/tmp/pytest-of-WHO/0", "WHO_dev, not jkowalskis"});
  check_name_masks(engine, "jk.admin7", "login", {"as WHO."});
  check_name_masks(engine, "KIMS-THINKPAD", "hostname", {"built on WHO"});
  CHECK(engine("jkowalski@kims-thinkpad:/home/jkowalski$") == "[login]@[hostname]:~$");
  CHECK(engine(R"({"jkowalski":"jkowalski-0a1b2c3d"})") == R"({"jkowalski":"jkowalski-0a1b2c3d"})");
}

TEST_CASE("a login that may be a word is masked only where its place shows the login") {
  Engine engine({}, {.home = "/home/max"});
  check_name_masks(engine, "max", "login",
                   {"WHO@box:~/src$ echo max", "[WHO@box src]$ ls", "WHO@box src % ls", "ssh -p 22 WHO@box",
                    "-rw-r--r--  1 WHO  staff  12 Mar  3 max", "drwxr-xr-x 2 WHO WHO 4096 Mar  3 .",
                    "WHO   812  0.0  0.1 1024 bash", " 812 WHO  20   0  1024", "uid=1000(WHO) gid=1000(WHO)",
                    "USER=WHO\nLOGNAME=WHO", "WHO:x:1000:1000", "sudo chown -R WHO:WHO .",
                    "[sudo] password for WHO:", "$ whoami\nWHO", "max(a, b), max-width, the max 3 4",
                    "npm i max@1.2.3 max@latest", "user = max(users)", "max", "min 1\nmax 20 30"});
  CHECK(engine(R"({"stdout":"max\n","effort":"max","max":1})") == R"({"stdout":"[login]\n","effort":"max","max":1})");
}

TEST_CASE("a host name that may be a word or an id is masked only where its place shows the host") {
  for (const std::string host : {"falcon", "3f2a9c1b7d4e"}) {
    Engine engine({}, {.hosts = {host}});
    check_name_masks(engine, host, "hostname",
                     {"root@WHO:/app# ls", "Linux WHO 6.1.0 x86_64", "HOSTNAME=WHO", "Mar  3 10:02:11 WHO sshd[7]: up",
                      "127.0.1.1\tWHO"});
    for (const std::string& text :
         {host, "import " + host, "11111111-1111-4111-8111-" + host, R"({"agentId":")" + host + "\"}"}) {
      CHECK(engine(text) == text);
    }
  }
}

TEST_CASE("a login or host name that identifies nobody is never masked") {
  Engine engine({}, {.home = "/root", .logins = {"ubuntu"}, .hosts = {"server"}});
  CHECK(engine("ubuntu@server:~$ whoami\nubuntu") == "ubuntu@server:~$ whoami\nubuntu");
}

TEST_CASE("a one-word git name is masked where it names a person, and not in code") {
  Engine engine({}, {.git = {.names = {"Max", "Kimberly"}}});
  check_name_masks(engine, "Max", "git-name",
                   {"Author: WHO <max@example.com>", "user.name=WHO", "GIT_AUTHOR_NAME=\"WHO\"",
                    "0a1b2c3d (WHO 2026-03-01 10:00", "written by WHO.", "Hi WHO, see Max tokens",
                    "Math.Max(a, b); Max retries", "limited by Max retries", "name: Max", "func Max(a int)",
                    "if n < Max {", "from \\c Min to \\c Max"});
  check_name_masks(engine, "Kimberly", "git-name", {"ask WHO about it", "Kimberly::new()"});
}

TEST_CASE("a number is known by the label in its JSON key, or above its column") {
  Engine engine;
  CHECK(engine(R"({"phone":"020 7946 0958","accountNumber":83920417,"id":83920417})") ==
        R"({"phone":"[phone-number]","accountNumber":"[bank-account]","id":83920417})");
  CHECK(engine("id,phone,n\n1,020 7946 0958,83920417\n2,,7\n3,020 7946 0321,8\nend,of,it\n4,83920417382,9\n") ==
        "id,phone,n\n1,[phone-number],83920417\n2,,7\n3,[phone-number],8\nend,of,it\n4,83920417382,9\n");
}

TEST_CASE("numbers with no keyword are found at every place in a chunk") {
  Engine engine;
  const std::string iban = std::string("DE89") + "370400440532013000";
  for (std::size_t lead = 0; lead < 130; ++lead) {
    const std::string gap(lead, ' ');
    CHECK(engine(gap + iban) == gap + "[iban]");
    CHECK(engine(gap + "+4722334455") == gap + "[phone-number]");
    CHECK(engine(gap + "(415) 867-5309") == gap + "[phone-number]");
  }
}

} // namespace annals::test
