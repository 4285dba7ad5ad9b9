#pragma once

#include <millrace/parse/parse_error.hpp>
#include <millrace/parse/table/column.hpp>

#include <memory>

namespace millrace {
namespace detail {
struct batch_data;
} // namespace detail

/// A bad row or value that on_error let pass.
struct reject {
    reject(const parse_error& fault, std::string_view raw_record)
        : line{fault.line()}, field{fault.field()}, offset{fault.offset()}, kind{fault.kind()}, raw{raw_record},
          message{fault.what()} {}

    std::uint64_t line; ///< These four are as in parse_error.
    std::size_t field;
    std::uint64_t offset;
    fault_kind kind;
    std::string raw; ///< The whole record as it was written, without its line end.
    std::string message;
};

/// Consecutive rows as typed columns. A batch owns its bytes, which its copies share, and may
/// outlive its reader and its context.
class MILLRACE_API batch {
public:
    batch() noexcept = default;
    explicit batch(std::shared_ptr<const detail::batch_data> data) noexcept : data_{std::move(data)} {}

    [[nodiscard]] std::size_t row_count() const noexcept;
    [[nodiscard]] std::size_t column_count() const noexcept;
    [[nodiscard]] const millrace::schema& schema() const noexcept;

    /// Throws std::out_of_range.
    [[nodiscard]] const millrace::column& column(std::size_t index) const;
    /// The name is matched as by schema::find. Throws usage_error.
    [[nodiscard]] const millrace::column& column(std::string_view name) const;

    /// What was left out or made null among these rows, in file order.
    [[nodiscard]] std::span<const reject> rejects() const noexcept;

private:
    std::shared_ptr<const detail::batch_data> data_;
};

} // namespace millrace
