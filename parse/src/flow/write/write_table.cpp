#include "flow/write/row_gatherer.hpp"
#include "flow/write/write_append.hpp"
#include "table/table_builder.hpp"
#include "table/validity.hpp"

#include <millrace/io/detail/compressor.hpp>
#include <millrace/parse/write/write_table.hpp>

namespace millrace {
namespace detail {
namespace {

std::string lower_case_extension(std::string_view name) {
    name = without_compression_suffix(name);
    const std::size_t dot = name.find_last_of("./\\");
    std::string extension{dot != std::string_view::npos && name[dot] == '.' ? name.substr(dot) : ""};
    for (char& letter : extension) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
    return extension;
}

class batch_pieces final : public piece_source {
public:
    batch_pieces(async_generator<batch>& batches, const sink& to, write_options options)
        : batches_{batches}, options_{std::move(options)}, report_{printable(sink_name(to)), option_group::writing},
          extension_{lower_case_extension(sink_name(to))} {
        check_line_end(options_, report_);
        choose_encoder(); // Refuses bad options before anything is opened or read.
    }

    async_generator<write_piece> pieces(piece_sink& to) override {
        while (std::optional<batch> rows = co_await batches_.next()) {
            if (options_.flatten) rows = rows->flatten();
            if (rows->column_count() == 0 && rows->row_count() == 0) continue;
            if (!first_) {
                first_ = rows;
                std::string start = co_await to.begin();
                co_yield first_piece(std::move(start));
            }
            if (&rows->schema() != &first_->schema() && can_change_to(rows->schema())) {
                if (!gatherer_.is_empty()) co_yield gatherer_.take_piece(encoder_);
                first_ = rows;
                choose_encoder();
            }
            if (&rows->schema() != &first_->schema()) require_schema(*rows, first_->schema());
            for (std::size_t first = 0; first < rows->row_count();) {
                first += gatherer_.gather(*rows, first);
                // Someone may be waiting for the rows of a pipe, so those rows are never held back.
                if (gatherer_.has_enough() || !to.all_or_nothing) co_yield gatherer_.take_piece(encoder_);
            }
        }
        if (!gatherer_.is_empty()) co_yield gatherer_.take_piece(encoder_);
    }

    task<std::string> opening(const existing_text* old) override {
        if (!first_) co_return std::string{};
        const bool is_first_call = !std::exchange(has_opened_, true);
        const bool is_json = encoder_->first_record_options().format == format::jsonl;
        if (is_first_call && old != nullptr) {
            // CSV may mix its line ends. In JSON Lines whose first line ends with CR, nothing else ends a line.
            const std::string existing = co_await existing_line_end(*old, is_json);
            if (options_.line_end.empty() || existing == "\r") options_.line_end = existing;
        }
        choose_encoder();
        bool has_rows = false;
        if (old != nullptr) has_rows = co_await check_existing_rows(*old, *encoder_, report_);
        if (has_rows && !is_json) co_await match_decimal_mark(*old, is_first_call);

        encoded_text out;
        if (!has_rows) {
            encoder_->begin(out, old == nullptr);
        } else if (old->last_byte != encoder_->line_end().back()) {
            out.text.append(old->last_byte == '\r' ? "\n" : encoder_->line_end());
        }
        opening_notices_ = std::move(out.notices);
        co_return std::string{out.text.view()};
    }

private:
    [[nodiscard]] bool can_change_to(const schema& next) const {
        if (!options_.allow_schema_change || next == first_->schema()) return false;
        return encoder_->first_record_options().format == format::jsonl ||
               std::ranges::equal(next, first_->schema(), {}, &field::name, &field::name);
    }

    void choose_encoder() {
        const schema none;
        const schema& columns = first_ ? first_->schema() : none;
        require_valid({columns.begin(), columns.end()});
        encoder_ = make_encoder({columns, options_, report_, extension_});
    }

    task<void> match_decimal_mark(const existing_text& old, bool may_choose) {
        const char mark =
            co_await existing_decimal_mark(old, *encoder_, first_->schema(), options_, may_choose, report_);
        if (mark == options_.decimal) co_return;
        // The default delimiter depends on the decimal mark.
        options_.delimiter = encoder_->first_record_options().delimiter;
        options_.decimal = mark;
        choose_encoder();
    }

    [[nodiscard]] write_piece first_piece(std::string start) const {
        return {0, [start = std::move(start), notices = opening_notices_](encoded_text& out) {
                    out.text.append(start);
                    out.notices = notices;
                }};
    }

    async_generator<batch>& batches_;
    write_options options_;
    reporter report_;
    std::string extension_;
    std::optional<batch> first_; ///< The first batch is kept for its schema.
    std::shared_ptr<const encoder> encoder_;
    bool has_opened_ = false;
    std::array<std::string, caveat_count> opening_notices_;
    row_gatherer gatherer_;
};

/// A table without batches still has a header.
async_generator<batch> batches_of_table(table whole) {
    for (const batch& each : whole.batches()) co_yield each;
    if (!whole.batches().empty()) co_return;
    column_arena arena{column_arena::use::streaming};
    const batch none{table_builder{std::make_shared<const schema>(whole.schema())}.finish(0, arena)};
    co_yield none;
}

task<void> write_all_batches(sink to, async_generator<batch>& batches, const write_options& options) {
    batch_pieces pieces{batches, to, options};
    co_await write_pieces(std::move(to), options, pieces);
}

} // namespace
} // namespace detail

task<void> write_batches(sink to, async_generator<batch> batches, write_options options) {
    co_await detail::write_and_close(detail::write_all_batches(std::move(to), batches, options), batches);
}

task<void> write_table(sink to, table whole, write_options options) {
    return write_batches(std::move(to), detail::batches_of_table(std::move(whole)), std::move(options));
}

task<void> write_table(sink to, batch rows, write_options options) {
    return write_table(std::move(to), table{rows.schema(), {rows}, {}}, std::move(options));
}

} // namespace millrace
