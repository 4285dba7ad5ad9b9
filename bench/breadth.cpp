// The C++ readers and writers with their default options, for the breadth suite. The answer is the number of rows
// and the sum of the column `id`, as in breadth_peers.py.

#include "contender.hpp"

#include <filesystem>

namespace bench {
namespace {

struct id_sum {
    std::uint64_t rows = 0;
    std::int64_t sum = 0;

    void add(std::int64_t id) noexcept { *this = {rows + 1, sum + id}; }
    void add(const mr::batch& more) {
        for (const std::int64_t id : more.column("id").values<std::int64_t>()) add(id);
    }
    [[nodiscard]] std::string text() const { return std::to_string(rows) + ' ' + std::to_string(sum); }
};

/// A row of the table `orders`.
struct order {
    std::int64_t id = 0;
    mr::timestamp placed;
    std::string customer;
    std::string city;
    std::int64_t items = 0;
    double price = 0;
    std::optional<double> discount;
};

/// Calls `use` with the members of an order.
template <class Use>
auto with_order_members(Use use) {
    using mr::column_member;
    return use(column_member{"id", &order::id}, column_member{"placed", &order::placed},
               column_member{"customer", &order::customer}, column_member{"city", &order::city},
               column_member{"items", &order::items}, column_member{"price", &order::price},
               column_member{"discount", &order::discount});
}

std::vector<order> read_orders(const arguments& request) {
    return with_order_members([&](const auto&... members) {
        return request.context().block_on(mr::read_rows<order>(request.text("file"), members...));
    });
}

mr::table read_whole(const arguments& request, const std::string& key = "file") {
    return request.context().block_on(mr::read_table(request.text(key)));
}

id_sum ids_in(const mr::table& whole) {
    id_sum ids;
    for (const mr::batch& rows : whole.batches()) ids.add(rows);
    return ids;
}

mr::task<id_sum> ids_in_batches(std::string path) {
    id_sum ids;
    auto batches = mr::read_batches(path);
    while (const auto rows = co_await batches.next()) ids.add(*rows);
    co_return ids;
}

mr::task<id_sum> ids_in_records(std::string path) {
    id_sum ids;
    auto blocks = mr::read_records(path);
    while (const auto block = co_await blocks.next()) {
        for (const mr::record fields : *block) {
            if (const auto id = mr::parse_as<std::int64_t>(fields[0])) ids.add(*id);
        }
    }
    co_return ids;
}

/// Quick work is repeated for 20 ms. `ids_of` is given each result, and is not timed.
template <std::invocable Work, class Ids>
measurement median_of(Work work, Ids ids_of) {
    std::vector<double> times;
    id_sum ids;
    for (double total = 0; total < 0.02; total += times.back()) {
        const stopwatch watch;
        const auto result = work();
        times.push_back(watch.seconds());
        ids = ids_of(result);
    }
    std::ranges::sort(times);
    return {times[times.size() / 2], ids.text(), {}};
}

/// `write` makes the task that writes to a path with some options.
template <class Write>
measurement median_of_writing(const arguments& request, Write write) {
    mr::write_options options;
    options.sync = false;
    const auto work = [&] {
        request.context().block_on(write(request.text("out"), options));
        return request.text("out");
    };
    return median_of(work, [&](const std::string& out) {
        const id_sum ids = ids_in(read_whole(request, "out"));
        std::filesystem::remove(out);
        return ids;
    });
}

void add_untuned_contenders(registry& all) {
    all["untuned read_table"] = [](const arguments& request) {
        return median_of([&] { return read_whole(request); }, ids_in);
    };
    all["untuned read_batches"] = [](const arguments& request) {
        return median_of([&] { return request.context().block_on(ids_in_batches(request.text("file"))); },
                         std::identity{});
    };
    all["untuned read_records"] = [](const arguments& request) {
        return median_of([&] { return request.context().block_on(ids_in_records(request.text("file"))); },
                         std::identity{});
    };
    all["untuned read_rows"] = [](const arguments& request) {
        return median_of([&] { return read_orders(request); },
                         [](const std::vector<order>& orders) {
                             id_sum ids;
                             for (const order& each : orders) ids.add(each.id);
                             return ids;
                         });
    };
    all["untuned write_table"] = [](const arguments& request) {
        const mr::table whole = read_whole(request);
        return median_of_writing(request, [&](const std::string& out, const mr::write_options& options) {
            return mr::write_table(out, whole, options);
        });
    };
    all["untuned write_rows"] = [](const arguments& request) {
        const std::vector<order> orders = read_orders(request);
        return median_of_writing(request, [&](const std::string& out, const mr::write_options& options) {
            return with_order_members(
                [&](const auto&... members) { return mr::write_rows(out, orders, options, members...); });
        });
    };
}

const registration untuned_contenders{add_untuned_contenders};

} // namespace
} // namespace bench
