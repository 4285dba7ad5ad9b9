#pragma once

#include <millrace/parse/detail/cell_writer.hpp>
#include <millrace/parse/table/batch.hpp>

namespace millrace {

/// What a cell can be made from: a number, a bool, text, a decimal, a date, a time or std::nullopt; a std::optional of
/// any of these; a range, for a list; or a std::tuple, for a struct.
template <class T>
concept cell_source = detail::is_cell_source<T>();

/// Makes batches from values, row by row.
///
/// A value must fit its column exactly, except that a float32 column rounds. Text for a column of another type is
/// parsed as it would be in a file, so "12.50" makes a decimal. A value that does not fit throws usage_error. Its row
/// is then dropped, and the builder goes on.
class MILLRACE_API batch_builder {
public:
    /// Throws usage_error if a field is not well formed.
    explicit batch_builder(millrace::schema columns);
    batch_builder(batch_builder&&) noexcept;
    batch_builder& operator=(batch_builder&&) noexcept;
    ~batch_builder();

    [[nodiscard]] const millrace::schema& schema() const noexcept;
    /// These count the complete rows since the last finish(), and roughly the bytes of their values.
    [[nodiscard]] std::size_t row_count() const noexcept;
    [[nodiscard]] std::size_t byte_count() const noexcept;

    /// Adds a row, given one value for each column.
    template <cell_source... Values>
    void add_row(const Values&... values) {
        begin_row(sizeof...(Values));
        (add(values), ...);
    }

    /// Fills the next column, for a schema that is known only at run time. Filling the last column ends the row.
    template <cell_source T>
    void add(const T& value) {
        try {
            detail::write_cell(open_cell(), value);
        } catch (...) {
            drop_row();
            throw;
        }
        close_cell();
    }

    /// Takes the rows so far, and starts afresh. Throws usage_error in the middle of a row.
    [[nodiscard]] batch finish();

private:
    struct state;

    [[nodiscard]] state& live() const;
    void begin_row(std::size_t values) const;
    [[nodiscard]] detail::cell_writer open_cell() const;
    void close_cell() const noexcept;
    void drop_row() const noexcept;

    std::unique_ptr<state> state_;
};

} // namespace millrace
