#include "support/support.hpp"

#include <millrace/parse/table/batch_builder.hpp>
#include <millrace/parse/table/statistics.hpp>

namespace {

mr::batch one_cell_as(const char* described, int value) {
    mr::batch_builder builder{mr::schema::from_string(described)};
    builder.add_row(value);
    return builder.finish();
}

} // namespace

TEST_CASE("statistics add up batches and each other, and refuse another schema") {
    mr::statistics all;
    mr::statistics later;
    all.add(one_cell_as("n:int64", 7));
    later.add(one_cell_as("n:int64", -2));
    all.add(std::move(later));
    all.add(mr::statistics{});
    CHECK(all.to_json() == R"({"rows":2,"columns":[{"name":"n","type":"int64","nulls":0,"min":-2,"max":7,"sum":5}]})");

    mr::statistics other;
    other.add(one_cell_as("n:float64", 1));
    CHECK_THROWS_AS(all.add(one_cell_as("n:float64", 1)), mr::usage_error);
    CHECK_THROWS_AS(all.add(std::move(other)), mr::usage_error);
    CHECK(all.row_count() == 2);
}
