#include "corpus/subject.hpp"

#include "io/text.hpp"
#include "redact/mask.hpp"

#include <annals/error.hpp>

namespace annals::corpus {
namespace {

constexpr std::size_t id_digits = 20;
constexpr std::size_t title_characters = 120;

/// An attachment is known by its path below the project's folder, which may be moved or renamed.
std::string attachment_name(const store::RecordInfo& info) {
  const std::string path = redact::without_tags(info.labels["source_path"]);
  return path.substr(path.find('/') + 1);
}

} // namespace

store::RecordInfo first_record(store::RecordInfo subject, std::string_view relative_path, redact::Redactor& redactor) {
  subject.labels.set("source_path", redactor.text(relative_path));
  subject.id = record_id(subject, 0);
  return subject;
}

std::string record_id(const store::RecordInfo& info, std::uint64_t sequence) {
  io::Sha256 hash;
  hash.part(info.harness).part(info.session_id).part(info.agent_id);
  hash.part(info.is_transcript() ? "" : attachment_name(info)).part(std::to_string(sequence));
  return hash.hex(id_digits);
}

redact::Input stored_input(const store::RecordInfo& info) {
  const bool is_jsonl = info.is_transcript() && transcript::harness_named(info.harness) != nullptr;
  return is_jsonl ? redact::Input::finished : redact::Input::document;
}

void describe(store::RecordInfo& info, const transcript::Outline& outline, redact::Redactor& redactor) {
  info.started_at = outline.started_at;
  info.ended_at = outline.ended_at;
  if (const auto rank = static_cast<std::uint64_t>(outline.title_source); rank >= info.title_rank) {
    info.labels.set("title", redactor.text(outline.title, title_characters));
    info.title_rank = rank;
  }
  for (const auto& [field, value] : outline.lineage) {
    info.labels.set(field, redactor.text(value, label_characters));
  }
}

bool has_matched_id(const store::RecordInfo& info, redact::Redactor& redactor) {
  return redactor.finds_anything(info.session_id) || redactor.finds_anything(info.agent_id);
}

void refuse_matched_ids(const store::RecordInfo& info, redact::Redactor& redactor) {
  if (has_matched_id(info, redactor)) {
    throw Error("residual-secret", "a rule matches its session or agent id, which a record must keep; narrow the rule, "
                                   "or spare ids with `allow` in pii.json");
  }
}

} // namespace annals::corpus
