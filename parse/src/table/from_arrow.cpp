#include "table/arrow_copy.hpp"
#include "table/arrow_values.hpp"
#include "table/table_builder.hpp"
#include "table/validity.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/parse/table/from_arrow.hpp>
#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/parallel.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/this_task.hpp>

#include <deque>

namespace millrace {
namespace {

using detail::arrow_layout;

/// Holds a stream, a schema or an array, and releases it.
template <class Imported>
struct arrow_import {
    arrow_import() noexcept = default;
    explicit arrow_import(Imported& taken) noexcept : held{taken} { taken.release = nullptr; }
    arrow_import(arrow_import&& other) noexcept : arrow_import{other.held} {}
    ~arrow_import() { release(); }

    void release() noexcept {
        if (held.release != nullptr) held.release(&held);
        held.release = nullptr;
    }

    Imported held{};
};

/// Wraps an ArrowArrayStream, whose calls may block.
class imported_stream {
public:
    explicit imported_stream(ArrowArrayStream& stream) noexcept : stream_{stream} {}

    arrow_layout read_layout() {
        arrow_import<ArrowSchema> given;
        check(stream_.held.get_schema(&stream_.held, &given.held));
        return arrow_layout{given.held};
    }

    /// Returns the next array, which is valid until the next call, or null at the end.
    const ArrowArray* read_array() {
        array_.release();
        check(stream_.held.get_next(&stream_.held, &array_.held));
        if (array_.held.release != nullptr) return &array_.held;
        stream_.release();
        return nullptr;
    }

private:
    void check(int number) {
        if (number == 0) return;
        const std::error_code code{number, std::generic_category()};
        const char* const said = stream_.held.get_last_error(&stream_.held);
        const std::string why = said != nullptr ? detail::printable(said) : code.message();
        stream_.release();
        throw io_error{code, "(Arrow stream)", why};
    }

    arrow_import<ArrowArrayStream> stream_;
    arrow_import<ArrowArray> array_;
};

/// Cuts arrays of any size into batches, and copies several at once. A stream of anything but structs is a table of one
/// column.
class arrow_cutter {
public:
    arrow_cutter(arrow_layout layout, std::size_t most_at_once)
        : layout_{std::move(layout)}, described_{describe(layout_)}, most_at_once_{most_at_once} {}

    /// Chooses the rows of the next batches, from `first` on, and moves `first` past them. Returns the number of
    /// batches.
    std::size_t cut(const ArrowArray& array, std::int64_t& first) {
        if (first == 0) require_shape(array);
        std::size_t count = 0;
        for (; count < most_at_once_ && first < array.length; ++count) {
            if (count == parts_.size()) parts_.emplace_back(described_);
            parts_[count].first = first;
            parts_[count].rows = rows_of_one_batch(array, first);
            first += parts_[count].rows;
        }
        return count;
    }

    /// Several threads may call this at once, each for a different batch.
    void copy(const ArrowArray& array, std::size_t index) {
        part& chosen = parts_[index];
        const std::span<detail::column_builder> columns = chosen.builder.columns();
        if (!is_table()) copy_from_arrow(layout_, array, chosen.first, chosen.rows, columns.front());
        for (std::size_t at = 0; is_table() && at < columns.size(); ++at)
            copy_from_arrow(layout_.children[at], *array.children[at], array.offset + chosen.first, chosen.rows,
                            columns[at]);
        chosen.finish();
    }

    batch take(std::size_t index) noexcept { return std::exchange(parts_[index].copied, {}); }

    [[nodiscard]] batch no_rows() const {
        part empty{described_};
        empty.finish();
        return empty.copied;
    }

private:
    static constexpr std::size_t batch_bytes = std::size_t{1} << 20U;

    struct part {
        explicit part(std::shared_ptr<const schema> described) : builder{std::move(described)} {}

        void finish() {
            copied = batch{builder.finish(static_cast<std::size_t>(rows), arena)};
            for (std::size_t at = 0; at < copied.column_count(); ++at) detail::require_utf8(copied.column(at));
        }

        std::int64_t first = 0;
        std::int64_t rows = 0;
        detail::table_builder builder;
        detail::column_arena arena{detail::column_arena::use::streaming};
        batch copied;
    };

    [[nodiscard]] bool is_table() const noexcept { return layout_.held == arrow_layout::kind::structs; }

    static std::shared_ptr<const schema> describe(const arrow_layout& layout) {
        field whole = layout.described();
        if (whole.name.empty()) whole.name = "column_1";
        std::vector<field> columns = layout.held == arrow_layout::kind::structs ? whole.children : std::vector{whole};
        detail::require_valid(columns);
        return std::make_shared<const schema>(std::move(columns));
    }

    void require_shape(const ArrowArray& array) const {
        layout_.require_shape(array);
        const char* const validity = is_table() && array.length != 0 ? detail::validity_of(array) : nullptr;
        const std::int64_t end = array.offset + array.length;
        if (validity != nullptr && (!detail::arrow_bit_at(validity, array.offset) ||
                                    detail::end_of_equal_bits(validity, array.offset, end) != end))
            layout_.refuse("a whole row is null; make the structs a column of a table");
    }

    /// Starts with the row count that the previous batch suggests, and halves the count until the rows fit.
    std::int64_t rows_of_one_batch(const ArrowArray& array, std::int64_t first) noexcept {
        constexpr std::size_t most_bytes = 2 * batch_bytes;
        for (std::int64_t rows = std::min(likely_rows_, array.length - first);; rows /= 2) {
            const std::size_t bytes = estimate_arrow_bytes(layout_, array, first, rows, most_bytes);
            if (bytes > most_bytes && rows > 1) continue;
            likely_rows_ = static_cast<std::int64_t>(static_cast<std::size_t>(rows) * batch_bytes / bytes + 1);
            return rows;
        }
    }

    arrow_layout layout_;
    std::shared_ptr<const schema> described_;
    std::size_t most_at_once_;
    std::int64_t likely_rows_ = std::int64_t{1} << 16U;
    std::deque<part> parts_;
};

async_generator<batch> import_batches(imported_stream stream) {
    constexpr std::size_t most_batches_at_once = 16;
    const auto read_layout = [&stream] { return stream.read_layout(); };
    const auto read_array = [&stream] { return stream.read_array(); };
    const std::size_t workers = worker_count((co_await detail::current_scope{}).owner());
    co_await detail::allow_pauses{};
    arrow_layout layout = co_await detail::across_pauses([&] { return run_blocking(read_layout); });
    arrow_cutter cutter{std::move(layout), std::min(workers, most_batches_at_once)};
    bool has_rows = false;
    while (const ArrowArray* const array = co_await detail::across_pauses([&] { return run_blocking(read_array); })) {
        const auto copy = [&](std::size_t index) { cutter.copy(*array, index); };
        for (std::int64_t first = 0; first != array->length; has_rows = true) {
            const std::size_t count = cutter.cut(*array, first);
            co_await shield(parallel_for(count, copy)); // The copy is short, and could not be resumed halfway.
            for (std::size_t index = 0; index < count; ++index) co_yield cutter.take(index);
        }
    }
    if (!has_rows) co_yield cutter.no_rows();
}

} // namespace

async_generator<batch> from_arrow(ArrowArrayStream* stream) {
    if (stream == nullptr || stream->release == nullptr) throw usage_error{"this Arrow stream has been released"};
    return import_batches(imported_stream{*stream});
}

} // namespace millrace
