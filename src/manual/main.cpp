#include "cli/command.hpp"
#include "manual/manual.hpp"

#include <iostream>
#include <map>

int main(int argc, char** argv) try {
  using namespace annals::manual;
  const std::map<std::string, std::string (*)(const Usage&)> documents{{"man", man_page},
                                                                       {"markdown", command_reference},
                                                                       {"bash", bash_completion},
                                                                       {"zsh", zsh_completion},
                                                                       {"fish", fish_completion}};
  if (argc != 2 || !documents.contains(argv[1])) {
    std::cerr << "usage: annals_manual man|markdown|bash|zsh|fish\n";
    return 2;
  }
  annals::cli::print(documents.at(argv[1])(annals::cli::Command::usage()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
