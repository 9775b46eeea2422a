// The rules of timed ingests. Functions throw Error.
#pragma once

#include "capture/jobs.hpp"

namespace annals::capture {

struct JobRequest {
  fs::path into;
  std::vector<fs::path> sources;
  std::string every;
  std::string at; ///< A time, or a time of day. Empty for at once.
  std::string name;
};

struct RunOptions {
  unsigned workers = 0;
  std::function<void()> on_wait;
  std::function<void(const std::string&)> on_notice; ///< Required. What it gets is also in the log.
};

/// Throws Error("usage"), and adds nothing, for a request that breaks a rule. Returns the job with its pending run.
Job add_job(const JobRequest& request);

/// Runs what is due, of all jobs or of the one with the id `only`, and returns each job that ran. Without `only` it
/// returns nothing while another process is at it, since that takes whatever falls due meanwhile.
std::optional<std::vector<Job>> run_due(const RunOptions& options, const std::string& only = "");

std::vector<Job> list_jobs();

/// By its id, or else its name. Throws Error("no-such-job") or Error("ambiguous-target").
Job remove_job(const std::string& name);

} // namespace annals::capture
