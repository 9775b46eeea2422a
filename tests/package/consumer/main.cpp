#include <annals/ingest.hpp>

#include <iostream>

int main() try {
  const annals::IngestReport report = annals::ingest({.into = "widget", .sources = {"logs"}});
  std::cout << report.captured.size() << " transcripts\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
