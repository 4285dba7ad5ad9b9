#include "flow/write/row_gatherer.hpp"
#include "flow/write/segment_folder.hpp"
#include "table/batch_data.hpp"
#include "table/validity.hpp"

#include <millrace/io/detail/compressor.hpp>
#include <millrace/parse/write/segment_writer.hpp>
#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/spawn.hpp>
#include <millrace/runtime/timer.hpp>

#include <deque>

namespace millrace {
namespace detail {
namespace {

std::string segment_extension(const write_options& options) {
    std::string text = options.format == format::jsonl ? ".jsonl" : options.delimiter.text() == "\t" ? ".tsv" : ".csv";
    switch (options.compression) {
    case compression::gzip: return text + ".gz";
    case compression::zstd: return text + ".zst";
    case compression::xz: return text + ".xz";
    case compression::bzip2: return text + ".bz2";
    default: return text;
    }
}

segment_options settled(segment_options options, const reporter& report) {
    if (options.format == format::automatic) options.format = format::jsonl;
    if (options.compression == compression::automatic) options.compression = compression::none;
    if (options.append)
        throw usage_error{concat(report.option("append"), " is not for segments, which are always new")};
    if (options.compression == compression::none && options.level)
        throw usage_error{concat(report.option("level"), " is for compression; set ", report.option("compression"))};
    if (options.segment_bytes == 0 || options.segment_age.count() <= 0)
        throw usage_error{
            concat(report.option("segment_bytes"), " and ", report.option("segment_age"), " must be positive")};
    check_line_end(options, report);
    return options;
}

task<encoded_text> encode_for_segment(write_piece piece, std::shared_ptr<const compressor> packer) {
    co_return encode_piece(std::move(piece), packer.get());
}

} // namespace
} // namespace detail

/// Background jobs encode the rows, and the calls themselves store the pieces in order. Whatever changes the state
/// holds `turns_`, since the job that rolls an old segment runs beside the user's calls.
class segment_writer::state : public std::enable_shared_from_this<state> {
public:
    state(const std::filesystem::path& folder, segment_options options)
        : report_{detail::printable_path(folder), option_group::writing},
          options_{detail::settled(std::move(options), report_)}, extension_{detail::segment_extension(options_)},
          gatherer_{std::min<std::uint64_t>(options_.segment_bytes, detail::row_gatherer::usual_largest_bytes)},
          folder_{folder, options_.sync} {
        if (options_.compression != compression::none)
            packer_ = std::make_shared<const detail::compressor>(options_.compression, options_.level);
        choose_encoder(); // Refuses bad options before the folder is touched.
    }
    state(const state&) = delete;
    state& operator=(const state&) = delete;
    ~state() { stop_aging(); }

    task<void> open() {
        co_await folder_.open(options_.rejects);
        committed = folder_.reached();
        most_queued_ = 2 * worker_count(detail::current_scheduler());
    }

    /// Runs `step` in its turn. Until the step has succeeded, the writer counts as failed.
    static task<void> run(std::shared_ptr<state> self, task<void> step) {
        const async_mutex::guard turn = co_await self->turns_.lock();
        if (self->failure_of_aging_) std::rethrow_exception(std::exchange(self->failure_of_aging_, nullptr));
        if (std::exchange(self->is_unusable_, true))
            throw usage_error{"this segment writer has failed or been closed; close it, and open the folder again"};
        co_await step;
        self->is_unusable_ = false;
    }

    task<void> write(batch rows) {
        if (options_.flatten) rows = rows.flatten();
        std::string lines;
        for (const reject& bad : rows.rejects()) (lines += bad.to_json()) += '\n';
        has_uncommitted_ = has_uncommitted_ || !lines.empty() || rows.row_count() != 0;
        if (!lines.empty()) co_await folder_.add_rejects(lines);
        if (rows.row_count() != 0 && rows.schema() != columns_) {
            co_await store_all();
            co_await folder_.finish_segment();
            columns_ = rows.schema();
            choose_encoder();
        }
        for (std::size_t first = 0; first < rows.row_count();) {
            first += gatherer_.gather(rows, first);
            if (gatherer_.has_enough()) queue_gathered();
            while (!queue_.empty() && (queue_.size() > most_queued_ || queue_.front().done())) co_await store_next();
        }
    }

    task<void> commit(millrace::position reached) {
        co_await store_all();
        if (folder_.open_bytes() && now() >= rolls_at_) co_await folder_.finish_segment();
        co_await folder_.commit(reached);
        committed = std::move(reached);
        has_uncommitted_ = false;
    }

    static task<void> close(std::shared_ptr<state> self) {
        const async_mutex::guard turn = co_await self->turns_.lock();
        self->is_unusable_ = true;
        self->stop_aging();
        self->queue_.clear();
        co_await self->folder_.close();
        self->committed = self->folder_.reached();
    }

    millrace::position committed;

private:
    void choose_encoder() {
        detail::require_valid({columns_.begin(), columns_.end()});
        encoder_ = detail::make_encoder({columns_, options_, report_, ""});
    }

    void queue_gathered() {
        queue_.push_back(
            spawn(detail::encode_for_segment(gatherer_.take_piece(encoder_), packer_), priority::background));
    }

    task<void> store_all() {
        if (!gatherer_.is_empty()) queue_gathered();
        while (!queue_.empty()) co_await store_next();
    }

    task<void> store_next() {
        const job<detail::encoded_text> encoding = std::move(queue_.front());
        queue_.pop_front();
        const detail::encoded_text& piece = co_await encoding;
        if (!folder_.open_bytes()) co_await start_segment();
        co_await store(piece);
        if (folder_.open_bytes() >= options_.segment_bytes) co_await folder_.finish_segment();
    }

    task<void> store(const detail::encoded_text& piece) {
        for (std::size_t about = 0; about < detail::caveat_count; ++about) {
            if (!piece.notices[about].empty() && !std::exchange(has_told_[about], true) && options_.on_notice)
                options_.on_notice(piece.notices[about]);
        }
        co_await folder_.add(piece.text.view());
    }

    task<void> start_segment() {
        co_await folder_.start_segment(extension_);
        const auto begin = [this](detail::encoded_text& out) { encoder_->begin(out, true); };
        const detail::encoded_text header = detail::encode_piece({0, begin}, packer_.get());
        co_await store(header);
        stop_aging();
        rolls_at_ = now() + std::min<std::chrono::nanoseconds>(options_.segment_age, std::chrono::years{100});
        aging_ = spawn(roll_when_old(weak_from_this(), rolls_at_));
    }

    // Rolls the segment at the time `due`. If rows are waiting for their commit by then, that commit rolls it instead.
    static task<void> roll_when_old(std::weak_ptr<state> writer, std::chrono::steady_clock::time_point due) {
        co_await sleep_until(due);
        const std::shared_ptr<state> self = writer.lock();
        if (!self) co_return;
        const async_mutex::guard turn = co_await self->turns_.lock();
        if (self->is_unusable_ || self->has_uncommitted_ || !self->folder_.open_bytes() || self->rolls_at_ != due)
            co_return;
        const result<void> rolled = co_await as_result(self->roll());
        self->failure_of_aging_ = rolled.error();
        self->is_unusable_ = !rolled.has_value();
    }

    task<void> roll() {
        co_await folder_.finish_segment();
        co_await folder_.commit(folder_.reached());
    }

    void stop_aging() noexcept {
        if (aging_) aging_->cancel();
    }

    detail::reporter report_;
    segment_options options_;
    std::string extension_;
    std::shared_ptr<const detail::compressor> packer_;
    schema columns_;
    std::shared_ptr<const detail::encoder> encoder_;
    detail::row_gatherer gatherer_;
    std::deque<job<detail::encoded_text>> queue_;
    std::size_t most_queued_ = 0;
    std::array<bool, detail::caveat_count> has_told_{};

    async_mutex turns_;
    detail::segment_folder folder_;
    bool has_uncommitted_ = false;
    bool is_unusable_ = false;
    std::chrono::steady_clock::time_point rolls_at_;
    std::optional<job<void>> aging_;
    std::exception_ptr failure_of_aging_;
};

task<segment_writer> segment_writer::open(std::filesystem::path folder, segment_options options) {
    auto opened = std::make_shared<state>(folder, std::move(options));
    co_await opened->open();
    co_return segment_writer{std::move(opened)};
}

const std::shared_ptr<segment_writer::state>& segment_writer::live() const {
    if (!state_) throw usage_error{"this segment writer has been moved from"};
    return state_;
}

position segment_writer::position() const { return live()->committed; }

task<void> segment_writer::write(batch rows) { return state::run(live(), live()->write(std::move(rows))); }

task<void> segment_writer::commit(millrace::position reached) {
    return state::run(live(), live()->commit(std::move(reached)));
}

task<void> segment_writer::close() { return state::close(live()); }

} // namespace millrace
