#pragma once

#include <millrace/parse/parse_error.hpp>
#include <millrace/parse/read/position.hpp>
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
          message{fault.what()}, path{fault.path()} {}

    /// One JSON object on one line, with `line`, `field`, `kind`, `raw`, `message` and `path`.
    [[nodiscard]] MILLRACE_API std::string to_json() const;

    std::uint64_t line; ///< These four are as in parse_error.
    std::size_t field;
    std::uint64_t offset;
    fault_kind kind;
    /// The whole record as it was written, without its line end. If a row has several rejects, this is empty in the
    /// later ones.
    std::string raw;
    std::string message;
    std::string path; ///< As in parse_error.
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

    /// The rows that were left out of this batch and the values that were made null, in file order.
    [[nodiscard]] std::span<const reject> rejects() const noexcept;

    /// The position of the read after these rows. A batch that no reader has delivered has the start position.
    [[nodiscard]] millrace::position position() const noexcept;

    /// A copy of the rows for which `keep(row)` is true. Like select, it keeps the rejects and the position.
    template <std::predicate<std::size_t> Keep>
    [[nodiscard]] batch filter(Keep keep) const {
        std::vector<std::size_t> kept(row_count());
        std::size_t count = 0;
        for (std::size_t row = 0; row < kept.size(); ++row) {
            kept[count] = row;
            count += keep(row) ? 1 : 0;
        }
        return copy_rows({kept.data(), count});
    }
    /// Filters by one bool for each row, such as a std::vector<bool>. Throws usage_error if the length is not
    /// row_count().
    template <std::ranges::sized_range Bools>
        requires std::same_as<std::ranges::range_value_t<Bools>, bool> ||
                 (std::integral<std::ranges::range_value_t<Bools>> && sizeof(std::ranges::range_value_t<Bools>) == 1)
    [[nodiscard]] batch filter(const Bools& keep) const {
        require_one_a_row(std::ranges::size(keep));
        return filter([next = std::ranges::begin(keep)](std::size_t) mutable { return static_cast<bool>(*next++); });
    }
    /// Filters by a bool column, in which a null counts as false.
    [[nodiscard]] batch filter(const millrace::column& keep) const;

    /// Returns these columns in this order, without a copy. A name may be a path, such as "user.id". Throws as column()
    /// does, and usage_error if a column is chosen twice.
    [[nodiscard]] batch select(std::span<const std::string> names) const;
    [[nodiscard]] batch select(std::span<const std::size_t> indices) const;
    [[nodiscard]] batch select(std::initializer_list<std::string> names) const { return select(std::span{names}); }
    [[nodiscard]] batch select(std::initializer_list<std::size_t> indices) const { return select(std::span{indices}); }
    template <std::convertible_to<std::string_view>... More>
    [[nodiscard]] batch select(std::string_view name, const More&... more) const {
        return select(std::initializer_list<std::string>{std::string{name}, std::string{std::string_view{more}}...});
    }

    /// The same rows with each member of a struct, at any depth, as a column that is named by its path: "user.id".
    /// Nothing is copied, and a list stays one column. Throws usage_error if two columns would have one name.
    [[nodiscard]] batch flatten() const;

private:
    friend struct batch_access;

    [[nodiscard]] batch copy_rows(std::span<const std::size_t> ascending) const;
    void require_one_a_row(std::size_t bools) const;

    std::shared_ptr<const detail::batch_data> data_;
};

} // namespace millrace
