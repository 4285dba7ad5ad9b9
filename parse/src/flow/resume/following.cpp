#include "flow/resume/following.hpp"

#include "flow/read/feed.hpp"
#include "table/table_builder.hpp"

#include <millrace/parse/text/strip.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/this_task.hpp>

#include <cstdio>

namespace millrace::detail {
namespace {

constexpr std::size_t most_remembered_notices = 1000;

std::unique_ptr<follower> make_follower(const source& followed, const read_options& options) {
    const reporter report;
    if (options.byte_range)
        throw usage_error{concat(report.option("byte_range"), " cannot be a part of a followed source")};
    const auto marks = marks_of(options.resume);
    const encoding text_encoding{options.encoding};
    return follower::make(followed, marks ? *marks : std::vector<file_mark>{},
                          text_encoding.is_utf8() ? 0 : text_encoding.unit_bytes());
}

} // namespace

stretch_driver::stretch_driver(const source& followed, const read_options& options)
    : options_{options}, files_{make_follower(followed, options)} {}

// Looking at the files takes little time, and is shielded because repeated cancels could otherwise keep it from ever
// starting.
task<std::optional<source>> stretch_driver::next_stretch(read_options& of_stretch) {
    co_await across_pauses([] { return yield(); });
    const auto look = [this] { return files_->next_stretch(); };
    std::optional<source> stretch = co_await shield(run_blocking(look));
    tell_losses();
    if (!stretch) co_return std::nullopt;

    of_stretch.resume = position_of(files_->marks());
    if (options_.on_notice) of_stretch.on_notice = [this](const std::string& notice) { tell(notice); };
    if (options_.on_progress) {
        of_stretch.on_progress = [this, before = bytes_done_, start = files_->stretch_start()](const progress& now) {
            bytes_done_ = before + now.bytes_done - std::min(now.bytes_done, start);
            options_.on_progress({bytes_done_, std::nullopt});
        };
    }
    co_return stretch;
}

task<void> stretch_driver::wait() const {
    co_await across_pauses([this] { return files_->wait(); });
}

task<std::optional<batch>> stretch_driver::end_stretch(std::optional<text_place> reached, std::exception_ptr failure,
                                                       bool skips_bad_rows) {
    if (reached) files_->advance(*reached);
    std::optional<parse_error> unfinished;
    try {
        if (failure) std::rethrow_exception(failure);
    } catch (const text_pause&) {
        files_->found_no_record();
    } catch (const io_error& fault) {
        if (!files_->outlasts(fault)) throw;
    } catch (const parse_error& fault) {
        if (!skips_bad_rows || (fault.kind() != fault_kind::quote && fault.kind() != fault_kind::syntax)) throw;
        unfinished = fault;
    }
    if (!unfinished) co_return std::nullopt;
    const auto skip = [this] { return files_->skip_unfinished_record(); };
    const std::optional<std::string> record = co_await shield(run_blocking(skip));
    if (!record) std::rethrow_exception(failure);
    co_return without_rows({reject{*unfinished, strip_right(std::string_view{*record}, "\r\n")}});
}

std::optional<batch> stretch_driver::report_idle() {
    if (!files_->options().reports_idle) return std::nullopt;
    std::vector<file_mark> marks = files_->marks();
    if (marks == reported_) return std::nullopt;
    reported_ = std::move(marks);
    return without_rows({});
}

batch stretch_driver::without_rows(std::vector<reject> rejects) const {
    column_arena arena{column_arena::use::streaming};
    const std::shared_ptr<batch_data> none = table_builder{std::make_shared<const schema>()}.finish(0, arena);
    none->rejects = std::move(rejects);
    none->position = position_of(files_->marks());
    return batch{none};
}

// Every stretch of a file is planned anew, and would repeat the same notices.
void stretch_driver::tell(const std::string& notice) {
    if (told_.size() == most_remembered_notices) told_.clear();
    if (told_.insert(notice).second) options_.on_notice(notice);
}

// Lines are never skipped in silence.
void stretch_driver::tell_losses() {
    for (const std::string& loss : files_->take_losses()) {
        if (options_.on_notice) {
            options_.on_notice(loss);
        } else {
            static_cast<void>(std::fprintf(stderr, "millrace: %s\n", loss.c_str()));
        }
    }
}

} // namespace millrace::detail
