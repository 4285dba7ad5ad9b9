#include "table/arrow_copy.hpp"
#include "table/arrow_values.hpp"
#include "table/table_builder.hpp"
#include "table/validity.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/parse/table/from_arrow.hpp>
#include <millrace/runtime/run_blocking.hpp>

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

/// Its calls may block.
class imported_stream {
public:
    explicit imported_stream(ArrowArrayStream& stream) noexcept : stream_{stream} {}

    arrow_layout read_layout() {
        arrow_import<ArrowSchema> given;
        check(stream_.held.get_schema(&stream_.held, &given.held));
        return arrow_layout{given.held};
    }

    /// Valid until the next call. Null at the end.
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

/// Cuts arrays of any size into batches. A stream of anything but structs is a table of one column.
class arrow_cutter {
public:
    explicit arrow_cutter(arrow_layout layout) : layout_{std::move(layout)}, builder_{describe(layout_)} {}

    /// Copies rows from `first` on, and moves that past them.
    batch take(const ArrowArray& array, std::int64_t& first) {
        constexpr std::size_t batch_bytes = std::size_t{1} << 20U;
        if (first == 0) require_shape(array);
        std::int64_t rows = 0;
        // How large a row is shows only as it is copied, so the steps start small.
        for (std::size_t bytes = 0; bytes < batch_bytes && first + rows < array.length;) {
            const std::int64_t step = std::min(rows / 2 + 8, array.length - first - rows);
            bytes += static_cast<std::size_t>(step) + copy(array, first + rows, step);
            rows += step;
        }
        first += rows;
        return finish(static_cast<std::size_t>(rows));
    }

    batch finish(std::size_t rows) {
        batch made{builder_.finish(rows, arena_)};
        for (std::size_t index = 0; index < made.column_count(); ++index) detail::require_utf8(made.column(index));
        return made;
    }

private:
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
        if (is_table() && array.null_count != 0 && array.buffers[0] != nullptr) {
            for (std::int64_t row = 0; row < array.length; ++row) {
                if (!detail::truth_at(static_cast<const char*>(array.buffers[0]), array.offset + row))
                    layout_.refuse("a whole row is null; make the structs a column of a table");
            }
        }
    }

    std::size_t copy(const ArrowArray& array, std::int64_t first, std::int64_t count) {
        const std::span<detail::column_builder> columns = builder_.columns();
        if (!is_table()) return copy_from_arrow(layout_, array, first, count, columns.front());
        std::size_t bytes = 0;
        for (std::size_t index = 0; index < columns.size(); ++index)
            bytes += copy_from_arrow(layout_.children[index], *array.children[index], array.offset + first, count,
                                     columns[index]);
        return bytes;
    }

    arrow_layout layout_;
    detail::table_builder builder_;
    detail::column_arena arena_{detail::column_arena::use::streaming};
};

async_generator<batch> import_batches(imported_stream stream) {
    const auto read_layout = [&stream] { return stream.read_layout(); };
    const auto read_array = [&stream] { return stream.read_array(); };
    arrow_layout layout = co_await run_blocking(read_layout);
    arrow_cutter cutter{std::move(layout)};
    bool has_rows = false;
    while (const ArrowArray* const array = co_await run_blocking(read_array)) {
        for (std::int64_t first = 0; first != array->length; has_rows = true) co_yield cutter.take(*array, first);
    }
    if (!has_rows) co_yield cutter.finish(0);
}

} // namespace

async_generator<batch> from_arrow(ArrowArrayStream* stream) {
    if (stream == nullptr || stream->release == nullptr) throw usage_error{"this Arrow stream has been released"};
    return import_batches(imported_stream{*stream});
}

} // namespace millrace
