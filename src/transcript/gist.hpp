// The little that a stream must know of a transcript before it decides to read it. The catalog keeps one for each
// record.
#pragma once

#include "io/byte_source.hpp"
#include "io/probe.hpp"
#include "transcript/agents/spawns.hpp"
#include "transcript/tasks/mentions.hpp"

namespace annals::transcript {

struct Gist {
  /// Raise it when the same lines would give another gist, so that those in catalogs are made again.
  static constexpr int version = 1;

  TaskMentions tasks;
  Spawns spawns;
  Opening opening;
  std::uint64_t opening_lines = 0;
  bool has_sidechains = false;

  /// Takes in the transcript's next lines. After its opening, it parses only those that a probe of their keys picks.
  void add(std::string_view lines);
  /// For a line that is parsed already, a quicker probe: if not, `add` may be spared it. It does not see a harness's
  /// `spawn_marks`.
  [[nodiscard]] bool may_learn_from(io::Json entry) const;
  /// Throws Error.
  static Gist of(io::ByteSource& text);

  [[nodiscard]] std::string to_json() const;
  static Gist from_json(std::string_view json);

private:
  void add_probed(std::string_view lines, const io::KeywordSearch& search, io::JsonParser& parser);
};

/// Tells from raw bytes whether a transcript has a link to a task or a call of a task tool. For one thread.
class TaskMarkerProbe {
public:
  TaskMarkerProbe();
  bool finds(io::ByteSource& text);

private:
  io::Probe probe_;
};

} // namespace annals::transcript
