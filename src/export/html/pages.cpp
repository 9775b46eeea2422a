#include "export/html/pages.hpp"

#include "export/html/figures.hpp"
#include "export/html/folder.hpp"
#include "export/html/index_page.hpp"
#include "export/html/session_page.hpp"
#include "os/process.hpp"
#include "os/workers.hpp"
#include "store/sessions/resolver.hpp"
#include "store/sessions/stores.hpp"
#include "text/local_time.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::exporting::html {
namespace {

/// Each worker holds a spool, parsers and a redactor.
constexpr unsigned max_page_workers = 4;

/// What one thread of the program makes its pages with.
class PageWorker {
public:
  PageWorker(const ExportOptions& options, store::StoreRules& rules, unsigned workers)
      : prices_(options.store.home, {}), redactor_(rules.rules(), rules.tag_key(), &rules.learned().values()),
        workers_(workers) {}

  [[nodiscard]] PageTools tools() { return {prices_, redactor_, workers_}; }

private:
  query::stats::PriceList prices_;
  redact::Redactor redactor_;
  unsigned workers_;
};

/// The store's name may be older than a rule, as its records may.
PageOptions page_options_for(const ExportOptions& options, const OutgoingStore& outgoing, const PageTools& tools) {
  return {tools.redactor.text(outgoing.repository()).text(), options.full, outgoing.damage()};
}

void warn_of_images(const ExportOptions& options, std::string_view page) {
  store::notify_all(options.remarks.on_notice,
                    {fmt::format("{} has images, which are not redacted; look at them before you send it", page)});
}

/// A hash of all that a page depends on, besides its session.
hash::Sha256 settings_of(const PageOptions& options, store::StoreRules& rules, const query::stats::PriceList& prices) {
  hash::Sha256 hash;
  hash.part(options.repository).part(options.full ? "full" : "");
  hash.part(rules.rules().fingerprint(rules.tag_key())).part(rules.learned().state());
  hash.part(std::to_string(rules.learned().values().size()));
  hash.part(prices.user_file().empty() ? "" : std::to_string(checksum_of(os::File::open(prices.user_file()))));
  return hash.part(os::FileStamp::at(os::own_program()).text());
}

std::string sources_of(const store::Contents& session, hash::Sha256 settings) {
  for (const store::StoredRecord& record : session.records) {
    settings.part(record.info.to_json()).part(std::to_string(record.content));
    for (const std::int64_t time : {record.info.started_at.value_or(0), record.info.ended_at.value_or(0)}) {
      settings.part(text::format_local(time)).part(text::zone_name(time));
    }
  }
  return settings.part(std::to_string(session.damage.size())).hex(32);
}

/// The records of each of the store's sessions, by its id.
std::map<std::string, store::Contents> by_session(const store::Contents& all) {
  const store::Ancestry ancestry(all);
  std::map<std::string, store::Contents> sessions;
  std::map<fs::path, store::Contents*> by_folder;
  for (const store::StoredRecord& record : all.records) {
    store::Contents& session = sessions[ancestry.session_of(record.info.session_id)];
    session.records.push_back(record);
    by_folder[record.path.parent_path()] = &session;
  }
  for (const auto& [path, message] : all.damage) {
    if (const auto session = by_folder.find(path.parent_path()); session != by_folder.end()) {
      session->second->damage.emplace(path, message);
    }
  }
  return sessions;
}

class FolderExport {
public:
  FolderExport(const std::vector<SessionSummary>& sessions, const ExportOptions& options, const OutgoingStore& outgoing)
      : options_(options), store_(store::chosen_store(outgoing.store())) {
    for (unsigned left = std::min(os::worker_count(options.workers), max_page_workers); left > 0; --left) {
      workers_.emplace_back(options, *outgoing.rules(), 1);
    }
    page_options_ = page_options_for(options, outgoing, workers_.front().tools());
    settings_ = settings_of(page_options_, *outgoing.rules(), workers_.front().tools().prices);
    for (const SessionSummary& session : sessions) {
      listed_.push_back({session, page_name(session.session_id)});
    }
  }

  ExportReport run() {
    std::set<std::string> names{std::string(index_name)};
    std::ranges::transform(listed_, std::inserter(names, names.end()), &ListedSession::file);
    Folder folder(options_.output, store_.folder().filename(), std::move(names));
    report_.removed = folder.remove_others();
    store::Contents all = store_.all(options_.workers);
    std::map<std::string, store::Contents> sessions = by_session(all);
    all.records.clear();
    for (const ListedSession& session : listed_) {
      std::ranges::copy(sessions[session.summary.session_id].records, std::back_inserter(all.records));
    }
    os::run_in_parallel(listed_.size(), static_cast<unsigned>(workers_.size()), [&](std::size_t at, unsigned worker) {
      update(listed_[at], sessions.at(listed_[at].summary.session_id), workers_[worker].tools(), folder);
    });
    sessions.clear();
    std::ranges::sort(all.records, {}, &store::StoredRecord::path);
    PageTools tools = workers_.front().tools();
    tools.workers = options_.workers;
    const Overview overview = overview_of(store::set_of(store_, all, ""), std::move(listed_), page_options_, tools);
    const std::string name(index_name);
    count(name,
          folder.put(name, "", {}, [&](const Write& out) { write_index_page(overview, folder.mark_of(name), out); }));
    folder.save_list();
    std::ranges::sort(report_.files);
    if (!with_images_.empty()) {
      const std::size_t others = with_images_.size() - 1;
      warn_of_images(options_,
                     *with_images_.begin() + (others > 0 ? ", like " + count_text(others, "other page") + "," : ""));
    }
    return report_;
  }

private:
  void update(ListedSession& listed, const store::Contents& contents, const PageTools& tools, Folder& folder) {
    const std::string sources = sources_of(contents, settings_);
    if (std::optional<SessionFacts> facts = folder.keep(listed.file, sources)) {
      listed.facts = std::move(*facts);
      count(listed.file, false);
      return;
    }
    Session session = read_session(store::set_of(store_, contents, listed.summary.session_id), page_options_, tools);
    listed.facts = session.facts;
    // A session that could not be read whole is tried, and reported, again next time.
    const bool is_written =
        folder.put(listed.file, session.set.unreadable.empty() ? sources : "", session.facts, [&](const Write& write) {
          write_session_page(session, page_options_, folder.mark_of(listed.file), write);
        });
    count(listed.file, is_written);
    // The listing has reported these.
    std::erase_if(session.set.unreadable, [&](const auto& each) { return contents.damage.contains(each.first); });
    const std::scoped_lock guard(mutex_);
    store::report_remarks(session.set, options_.remarks);
    if (is_written && session.has_images) {
      with_images_.insert(options_.output / listed.file);
    }
  }

  void count(const std::string& name, bool is_written) {
    const std::scoped_lock guard(mutex_);
    if (is_written) {
      report_.files.push_back(options_.output / name);
    } else {
      ++report_.unchanged;
    }
  }

  const ExportOptions& options_;
  PageOptions page_options_;
  store::Store store_;
  std::deque<PageWorker> workers_;
  hash::Sha256 settings_;
  std::vector<ListedSession> listed_;
  ExportReport report_;
  std::set<std::string> with_images_; ///< Among the pages that were written.
  std::mutex mutex_;
};

} // namespace

void export_page(store::TranscriptSet set, const ExportOptions& options, const OutgoingStore& outgoing,
                 const Write& write) {
  PageWorker worker(options, *outgoing.rules(), options.workers);
  const PageOptions page_options = page_options_for(options, outgoing, worker.tools());
  Session session = read_session(std::move(set), page_options, worker.tools());
  write_session_page(session, page_options, "", write);
  store::report_remarks(session.set, options.remarks);
  if (session.has_images) {
    warn_of_images(options, "the page");
  }
}

ExportReport export_folder(const std::vector<SessionSummary>& sessions, const ExportOptions& options,
                           const OutgoingStore& outgoing) {
  return FolderExport(sessions, options, outgoing).run();
}

} // namespace annals::exporting::html
