#include "ingest/ownership.hpp"
#include "support/catch.hpp"

namespace annals::test {
namespace {

std::string placed(const recovery::Claims& claims) {
  const recovery::Placement placement = recovery::place(claims, "us");
  switch (placement.verdict) {
  case recovery::Placement::Verdict::ours:
    return placement.via;
  case recovery::Placement::Verdict::elsewhere:
    return "owned by " + placement.owner;
  case recovery::Placement::Verdict::ambiguous:
    return "ambiguous";
  default:
    return "orphan";
  }
}

} // namespace

TEST_CASE("the first step with an answer places a file") {
  CHECK(placed({.session_votes = {"us"}, .holders = {"them"}, .file_votes = {"them"}}) == "session-cwd");
  CHECK(placed({.session_votes = {"them"}, .holders = {"us"}, .file_votes = {"us"}}) == "owned by them");
  CHECK(placed({.holders = {"us"}, .file_votes = {"them"}}) == "store");
  CHECK(placed({.holders = {"them"}, .file_votes = {"us"}}) == "owned by them");
  CHECK(placed({.file_votes = {"us"}, .commit_is_ours = true}) == "file-cwd");
  CHECK(placed({.file_votes = {"them"}, .commit_is_ours = true}) == "owned by them");
  CHECK(placed({.commit_is_ours = true, .adopted = true}) == "recorded-commit");
  CHECK(placed({.adopted = true}) == "adopted");
  CHECK(placed({}) == "orphan");
}

TEST_CASE("two stores that hold a session give no answer") {
  CHECK(placed({.holders = {"us", "them"}}) == "orphan");
  CHECK(placed({.holders = {"us", "them"}, .file_votes = {"us"}}) == "file-cwd");
}

TEST_CASE("adoption takes nothing that is ambiguous or owned elsewhere") {
  CHECK(placed({.session_votes = {"us", "them"}, .adopted = true}) == "ambiguous");
  CHECK(placed({.file_votes = {"us", "them"}, .adopted = true}) == "ambiguous");
  CHECK(placed({.holders = {"them"}, .adopted = true}) == "owned by them");
}

TEST_CASE("a stored vote still counts when its folder is gone") {
  CHECK(placed({.session_votes = {"them"}, .stored_votes = {"us"}}) == "ambiguous");
  CHECK(placed({.stored_votes = {"us"}, .holders = {"us"}}) == "store");
}

} // namespace annals::test
