#include "table/table_builder.hpp"
#include "table/validity.hpp"
#include "text/messages.hpp"

#include <millrace/parse/table/batch_builder.hpp>

namespace millrace {

struct batch_builder::state {
    explicit state(millrace::schema columns) : builder{std::make_shared<const millrace::schema>(std::move(columns))} {}

    void require_whole_rows(std::string_view call) const {
        if (next_column == 0) return;
        throw usage_error{detail::concat(call, " was called in the middle of a row, which has no value yet for column ",
                                         detail::in_quotes((*builder.described())[next_column].name))};
    }

    detail::table_builder builder;
    detail::column_arena arena{detail::column_arena::use::streaming};
    std::size_t rows = 0;
    std::size_t bytes = 0;
    std::size_t next_column = 0;
};

batch_builder::batch_builder(millrace::schema columns) {
    detail::require_valid({columns.begin(), columns.end()});
    state_ = std::make_unique<state>(std::move(columns));
}

batch_builder::batch_builder(batch_builder&&) noexcept = default;
batch_builder& batch_builder::operator=(batch_builder&&) noexcept = default;
batch_builder::~batch_builder() = default;

batch_builder::state& batch_builder::live() const {
    if (!state_) throw usage_error{"this batch_builder has been moved from"};
    return *state_;
}

const schema& batch_builder::schema() const noexcept {
    return state_ ? *state_->builder.described() : batch{}.schema();
}
std::size_t batch_builder::row_count() const noexcept { return state_ ? state_->rows : 0; }
std::size_t batch_builder::byte_count() const noexcept { return state_ ? state_->bytes : 0; }

void batch_builder::begin_row(std::size_t values) const {
    live().require_whole_rows("add_row");
    if (values != schema().size()) {
        throw usage_error{detail::concat("add_row was given ", detail::count_of(values, "value"), " for ",
                                         detail::count_of(schema().size(), "column"))};
    }
    if (values == 0) ++state_->rows;
}

detail::cell_writer batch_builder::open_cell() const {
    const std::span<detail::column_builder> columns = live().builder.columns();
    if (columns.empty()) throw usage_error{"this batch_builder has no columns"};
    return {columns[state_->next_column], state_->bytes};
}

void batch_builder::close_cell() const noexcept {
    if (++state_->next_column != state_->builder.columns().size()) return;
    state_->next_column = 0;
    ++state_->rows;
}

void batch_builder::drop_row() const noexcept {
    if (!state_) return;
    state_->builder.truncate(state_->rows);
    state_->next_column = 0;
}

batch batch_builder::finish() {
    state& self = live();
    self.require_whole_rows("finish");
    batch made{self.builder.finish(self.rows, self.arena)};
    self.rows = 0;
    self.bytes = 0;
    return made;
}

} // namespace millrace
