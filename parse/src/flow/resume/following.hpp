#pragma once

#include "flow/resume/position_data.hpp"

#include <millrace/io/detail/follower.hpp>
#include <millrace/parse/read/options.hpp>
#include <millrace/parse/table/batch.hpp>

#include <unordered_set>

namespace millrace::detail {

struct known_columns;

/// The part of following that does not depend on the kind of reader. Each stretch that the follower hands out is an
/// ordinary read, which resumes from the marks of all the files. So a stretch has its own header and its own line
/// numbers, and its blocks have the follower's position.
class stretch_driver {
public:
    /// The options must outlive the driver. Throws usage_error if they cannot apply to a follower.
    stretch_driver(const source& followed, const read_options& options);

    /// Returns the next stretch, if there is one now, and sets `of_stretch` to the options for its reader.
    task<std::optional<source>> next_stretch(read_options& of_stretch);
    [[nodiscard]] bool has_ended() const noexcept { return files_->has_ended(); }
    task<void> wait() const;

    /// Takes the outcome of a stretch's reader, and throws its failure unless following can go on. If the reader
    /// `skips_bad_rows`, a file's unfinished last record is such a row, and the result rejects it.
    task<std::optional<batch>> end_stretch(std::optional<text_place> reached, std::exception_ptr failure,
                                           bool skips_bad_rows);

    /// Returns a batch without rows, if the source asks for idle reports and none has been given for the current
    /// position.
    std::optional<batch> report_idle();

private:
    void tell(const std::string& notice);
    void tell_losses();
    [[nodiscard]] batch without_rows(std::vector<reject> rejects) const;

    const read_options& options_;
    std::unique_ptr<follower> files_;
    std::unordered_set<std::string> told_;
    std::uint64_t bytes_done_ = 0;
    std::optional<std::vector<file_mark>> reported_;
};

/// Reads a followed source with one `Reader` after another, and has the same members as they do.
template <std::movable Item, class Reader, std::derived_from<read_options> Options>
class following {
    static constexpr bool is_typed = std::same_as<Item, batch>;

public:
    /// The options must outlive this object.
    explicit following(const Options& options) : options_{options}, of_stretch_{options} {}

    task<void> open(source from) {
        stretches_.emplace(from, options_);
        co_return;
    }

    task<std::optional<Item>> next() {
        while (of_stretch_.max_rows != 0) {
            std::optional<Item> item;
            if (!reader_) stretch_ = co_await stretches_->next_stretch(of_stretch_);
            if (reader_ || stretch_) {
                item = co_await read_stretch();
            } else if constexpr (is_typed) {
                item = stretches_->report_idle();
            }
            if (item) co_return item;
            if (stretch_) continue;
            if (stretches_->has_ended()) break;
            co_await stretches_->wait();
        }
        co_return std::nullopt;
    }

    task<void> close() {
        if (reader_) co_await reader_->close();
        reader_.reset();
    }

private:
    task<std::optional<Item>> read_stretch() {
        std::exception_ptr failure;
        try {
            if (!reader_) co_await open_stretch();
            while (std::optional<Item> item = co_await reader_->next()) {
                if (take(*item)) co_return item;
            }
        } catch (...) {
            failure = std::current_exception();
        }
        if (!reader_) std::rethrow_exception(failure);
        const std::optional<text_place> reached = reader_->place();
        bool skips_bad_rows = false;
        if constexpr (is_typed) {
            skips_bad_rows = options_.on_error != on_error::fail;
            columns_ = reader_->learned();
        }
        co_await close();
        const std::optional<batch> rejected = co_await stretches_->end_stretch(reached, failure, skips_bad_rows);
        if constexpr (is_typed) co_return rejected;
        co_return std::nullopt;
    }

    task<void> open_stretch() {
        if constexpr (is_typed)
            return reader_.emplace(of_stretch_).open(*stretch_, nullptr, columns_);
        else
            return reader_.emplace(of_stretch_).open(*stretch_);
    }

    /// Counts the item's rows against max_rows, and returns whether the item is worth delivering.
    bool take(const Item& item) noexcept {
        std::size_t rows = 0;
        if constexpr (is_typed) {
            rows = item.row_count();
            if (rows == 0) return !item.rejects().empty();
        } else {
            rows = item.size();
        }
        if (of_stretch_.max_rows != unlimited) of_stretch_.max_rows -= rows;
        return true;
    }

    const Options& options_;
    Options of_stretch_;
    std::optional<stretch_driver> stretches_;
    std::optional<source> stretch_;
    std::optional<Reader> reader_;
    std::shared_ptr<const known_columns> columns_; ///< What the typed readers have learned so far.
};

} // namespace millrace::detail
