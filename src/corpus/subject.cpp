#include "corpus/subject.hpp"

#include "io/text.hpp"
#include "redact/mask.hpp"

namespace annals::corpus {
namespace {

constexpr std::size_t id_digits = 20;

/// An attachment is known by its path below the project's folder, which may be moved or renamed.
std::string attachment_name(const store::RecordInfo& info) {
  const std::string path = redact::without_tags(info.labels["source_path"]);
  return path.substr(path.find('/') + 1);
}

} // namespace

store::RecordInfo first_record(store::RecordInfo subject, const fs::path& relative_path, redact::Redactor& redactor) {
  subject.labels.set("source_path", redactor.text(relative_path.native()));
  subject.id = record_id(subject, 0);
  return subject;
}

std::string record_id(const store::RecordInfo& info, std::uint64_t sequence) {
  io::Sha256 hash;
  hash.part(info.harness).part(info.session_id).part(info.agent_id);
  hash.part(info.is_transcript() ? "" : attachment_name(info)).part(std::to_string(sequence));
  return io::to_hex(hash.digest()).substr(0, id_digits);
}

} // namespace annals::corpus
