#include "ingest/packed_evidence.hpp"

#include "model/packing.hpp"

namespace annals::ingesting {
namespace {

void pack(bool flag, model::Packer& out) {
  out.number(flag);
}

void pack(const std::string& text, model::Packer& out) {
  out.text(text);
}

void pack(const model::Names& names, model::Packer& out) {
  out.number(names.size());
  for (const std::string& name : names) {
    out.text(name);
  }
}

void unpack(model::Unpacker& in, bool& flag) {
  in.number(flag);
}

void unpack(model::Unpacker& in, std::string& text) {
  in.text(text);
}

void unpack(model::Unpacker& in, model::Names& names) {
  std::size_t left = 0;
  for (in.number(left); left > 0; --left) {
    std::string_view name;
    in.text(name);
    names.emplace_hint(names.end(), name);
  }
}

} // namespace

PackedEvidence::PackedEvidence(const model::Evidence& evidence) {
  constexpr std::size_t usual_bytes = 256;
  model::Packer packer;
  packer.bytes.reserve(usual_bytes);
  visit_evidence(evidence, [&](std::string_view, const auto& value) { pack(value, packer); });
  bytes_ = packer.bytes; // A copy has no room to spare.
}

model::Evidence PackedEvidence::unpacked() const {
  model::Evidence evidence;
  model::Unpacker unpacker(bytes_);
  visit_evidence(evidence, [&](std::string_view, auto& value) { unpack(unpacker, value); });
  return evidence;
}

std::string PackedEvidence::harness() const {
  std::string name;
  model::Unpacker(bytes_).text(name);
  return name;
}

} // namespace annals::ingesting
