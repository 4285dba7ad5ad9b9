// A program that reads and writes five structs. The benchmark times its compilation.

#include <millrace/millrace.hpp>

namespace mr = millrace;
using mr::column_member;

struct customer {
    std::int64_t id = 0;
    std::string name;
    std::optional<std::string> email;
    mr::date since;
};
struct product {
    std::string sku;
    double price = 0;
    std::vector<std::string> tags;
    bool is_active = false;
};
struct order_line {
    std::string sku;
    std::int32_t count = 0;
    std::optional<double> discount;
};
struct order {
    std::int64_t id = 0;
    mr::timestamp placed;
    std::vector<order_line> lines;
};
struct payment {
    std::int64_t order_id = 0;
    double amount = 0;
    std::optional<mr::timestamp> settled;
    std::string method;
};

template <class Row, class... Members>
mr::task<void> copy(std::string name, Members... members) {
    const std::vector<Row> rows = co_await mr::read_rows<Row>(name + ".csv", members...);
    co_await mr::write_rows(name + ".jsonl", rows, members...);
}

int main() {
    mr::context context;
    const column_member sku{"sku", &order_line::sku};
    const column_member count{"count", &order_line::count};
    const column_member discount{"discount", &order_line::discount};
    context.block_on(copy<customer>("customers", column_member{"id", &customer::id},
                                    column_member{"name", &customer::name}, column_member{"email", &customer::email},
                                    column_member{"since", &customer::since}));
    context.block_on(copy<product>("products", column_member{"sku", &product::sku},
                                   column_member{"price", &product::price}, column_member{"tags", &product::tags},
                                   column_member{"active", &product::is_active}));
    context.block_on(copy<order_line>("lines", sku, count, discount));
    context.block_on(copy<order>("orders", column_member{"id", &order::id}, column_member{"placed", &order::placed},
                                 column_member{"lines", &order::lines, sku, count, discount}));
    context.block_on(
        copy<payment>("payments", column_member{"order", &payment::order_id}, column_member{"amount", &payment::amount},
                      column_member{"settled", &payment::settled}, column_member{"method", &payment::method}));
}
