#pragma once

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/schema.hpp>

#include <span>

namespace millrace::detail {

/// Describes how an Arrow array holds its values, and the field that they become.
struct arrow_layout {
    enum class kind : std::uint8_t {
        nulls,
        bools,
        byte_bools,
        same, ///< The values have the same layout as in our column.
        signed_integers,
        unsigned_integers,
        half_floats,
        decimals,
        ticks,     ///< The values are dates, times or timestamps in another unit.
        durations, ///< Durations become text, as in "PT1.5S".
        texts,
        text_views,
        fixed_texts,
        uuids, ///< UUIDs become text, with the usual dashes.
        lists,
        list_views,
        fixed_lists,
        structs,
        dictionary, ///< Its two children are the indices and the values.
    };

    /// Throws usage_error for a type that no column can hold.
    explicit arrow_layout(const ArrowSchema& given, std::size_t depth = 0);

    /// Throws usage_error unless the array, with all that it holds, has the buffers and children of this layout.
    void require_shape(const ArrowArray& array) const;
    [[noreturn]] void refuse(std::string_view what) const;

    [[nodiscard]] field described() const;

    std::string name;
    data_type type;
    kind held = kind::nulls;
    std::size_t width = 0;     ///< The bytes of a value or an offset, or the items of a fixed list.
    std::int64_t multiple = 1; ///< Ticks times `multiple` over `divisor` give our unit.
    std::int64_t divisor = 1;  ///< For durations, this is the number of ticks in a second.
    std::vector<arrow_layout> children;

private:
    bool read_plain_format(std::string_view format);
    bool read_time_format(std::string_view format);
    bool read_decimal_format(std::string_view arguments);
    bool read_fixed_size_format(std::string_view format);
    void read_extension(std::string_view extension);
};

} // namespace millrace::detail
