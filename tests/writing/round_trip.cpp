// What is written reads back the same. The rows are compared bit for bit, and never through a printer.

#include "table/table_builder.hpp"
#include "values/values.hpp"
#include "writing/written.hpp"

#include <cmath>

namespace {

using mr::type_id;

std::string random_type(test::random& random, std::size_t depth) {
    if (depth != 0 && random.one_in(5)) return "list<" + random_type(random, depth - 1) + '>';
    if (depth != 0 && random.one_in(5))
        return "struct<a:" + random_type(random, depth - 1) + ",\"b \"\"é\":" + random_type(random, depth - 1) + '>';
    return random.pick({"bool", "int32", "int64", "uint64", "float32", "float64", "decimal(38,9)", "decimal(4,0)",
                        "date", "time", "timestamp", "timestamp(utc)", "timestamp(ns)", "timestamp(ns,utc)", "string",
                        "string", "json"});
}

std::string random_text(test::random& random) {
    std::string text;
    for (std::size_t parts = random.below(random.one_in(8) ? 40 : 3); parts != 0; --parts) {
        text += random.pick({"word", "NA", "7", "\"", ",", ";",    "|",      "\t",     " ",      "\n", "\r",
                             "\r\n", "\\", "#", "=",  "{", "\x1A", "\u0085", "\u00A0", "\uFEFF", "東", "😀"});
        if (random.one_in(50)) text += '\0';
    }
    return text;
}

template <class T, class Word>
double random_float(test::random& random) {
    const T value = random.one_in(2)
                        ? std::bit_cast<T>(static_cast<Word>(random.bits()))
                        : static_cast<T>(static_cast<std::int32_t>(random.bits()) >> random.below(32)) / 100;
    if (random.one_in(30)) return std::array{-0.0, HUGE_VAL, -HUGE_VAL, std::nan("")}[random.below(4)];
    return std::isnan(value) ? 0 : value;
}

void add_random_cell(test::random& random, const mr::field& described, mr::detail::cell_writer to) {
    if (random.one_in(6)) {
        to.add_null();
        return;
    }
    const std::int64_t number = static_cast<std::int64_t>(random.bits()) >> random.below(64);
    const mr::date day{mr::date::duration{static_cast<std::int32_t>(random.below(3'652'059)) - 719'162}};
    const mr::time_of_day clock{random.below(86'400) * 1'000'000 + (random.one_in(2) ? random.below(1'000'000) : 0)};
    switch (described.type.id) {
    case type_id::boolean: to.add(number < 0); break;
    case type_id::int32: to.add(std::int64_t{static_cast<std::int32_t>(number)}); break;
    case type_id::int64: to.add(number); break;
    case type_id::uint64: to.add(static_cast<std::uint64_t>(number)); break;
    case type_id::float32: to.add(random_float<float, std::uint32_t>(random)); break;
    case type_id::float64: to.add(random_float<double, std::uint64_t>(random)); break;
    case type_id::decimal:
        described.type.scale == 0 ? to.add(number % 10'000)
                                  : to.add(mr::decimal{static_cast<std::uint64_t>(number), number >> 40U});
        break;
    case type_id::date: to.add(day); break;
    case type_id::time: to.add(clock); break;
    case type_id::timestamp:
        described.type.nanoseconds ? to.add(mr::timestamp_ns{std::chrono::nanoseconds{number}})
                                   : to.add(mr::timestamp{day + clock});
        break;
    case type_id::category:
    case type_id::string: to.add(std::string_view{random_text(random)}); break;
    case type_id::json:
        to.add(std::string_view{random.pick({"-1.50", "\"a, \\\"b\"", "[1,{\"k\":null}]", "{}", "true"})});
        break;
    case type_id::list:
        for (std::size_t items = random.below(4); items != 0; --items)
            add_random_cell(random, described.children[0], to.items());
        to.end_list();
        break;
    case type_id::structure:
        to.begin_struct(2);
        for (std::size_t index = 0; index < 2; ++index)
            add_random_cell(random, described.children[index], to.member(index));
        break;
    }
}

std::vector<mr::batch> random_batches(test::random& random, std::size_t depth) {
    std::vector<mr::field> columns;
    for (std::size_t count = 1 + random.below(5); count != 0; --count) {
        columns.push_back(mr::schema::from_string("v:" + random_type(random, depth))[0]);
        columns.back().name = random.pick({"c", "a,b\"", "x;y", "東"}) + std::to_string(count);
    }
    mr::detail::table_builder builder{std::make_shared<const mr::schema>(columns)};
    mr::detail::column_arena arena{mr::detail::column_arena::use::streaming};
    std::vector<mr::batch> batches;
    for (std::size_t count = 1 + random.below(3), bytes = 0; count != 0; --count) {
        const std::size_t rows = 1 + random.below(70);
        for (mr::detail::column_builder& each : builder.columns()) {
            for (std::size_t row = 0; row < rows; ++row) add_random_cell(random, each.described(), {each, bytes});
        }
        batches.emplace_back(builder.finish(rows, arena));
    }
    return batches;
}

std::string stored_bytes(const mr::column& values, std::size_t row) {
    const type_id type = values.type().id;
    if (values.is_null(row)) return "null";
    if (type == type_id::boolean) return values.get<bool>(row) == true ? "true" : "false";
    if (mr::detail::is_text(type)) return '"' + std::string{values.strings()[row]} + '"';
    std::string bytes = "(";
    if (type == type_id::list) {
        for (std::int32_t item = values.offsets()[row]; item < values.offsets()[row + 1]; ++item)
            bytes += stored_bytes(values.items(), item);
    }
    for (std::size_t index = 0; index < values.child_count(); ++index) bytes += stored_bytes(values.child(index), row);
    const std::size_t width = mr::detail::value_bytes(type);
    const auto* const all = static_cast<const unsigned char*>(mr::column_access::layout(values).values);
    for (std::size_t at = 0; at < width; ++at) bytes += std::to_string(all[row * width + at]) + ' ';
    return bytes + ')';
}

std::vector<std::string> stored_rows(std::span<const mr::batch> batches) {
    std::vector<std::string> rows;
    for (const mr::batch& each : batches) {
        for (std::size_t row = 0; row < each.row_count(); ++row) {
            rows.emplace_back();
            for (std::size_t index = 0; index < each.column_count(); ++index)
                rows.back() += stored_bytes(each.column(index), row) + '|';
        }
    }
    return rows;
}

void check_round_trip(const std::vector<mr::batch>& batches, const mr::write_options& writing,
                      mr::table_options reading) {
    const test::written out = test::write_text(batches, writing);
    reading.schema = batches.front().schema();
    CAPTURE(reading.schema.to_string(), out.text.substr(0, 400));
    const mr::table back = test::context().block_on(mr::read_table(test::text(out.text), reading));
    REQUIRE(back.schema() == reading.schema);
    std::vector<std::string> expected = stored_rows(batches);
    const auto tells_of_null_row = [](const std::string& notice) {
        return test::mentions(notice, "a row is all null");
    };
    if (std::ranges::any_of(out.notices, tells_of_null_row)) {
        const std::string others = test::repeat("null|", reading.schema.size() - 1);
        std::ranges::replace(expected, "null|" + others, "\"\"|" + others);
    }
    const std::vector<std::string> found = stored_rows(back.batches());
    const auto [ours, theirs] = std::ranges::mismatch(found, expected);
    if (ours != found.end() && theirs != expected.end()) REQUIRE(*ours == *theirs);
    REQUIRE(found.size() == expected.size());
}

} // namespace

TEST_CASE("JSON Lines of every type reads back the same") {
    for (unsigned seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        test::random random{seed};
        check_round_trip(random_batches(random, 3), test::as_jsonl(), {});
    }
}

TEST_CASE("CSV of every flat type reads back the same, with any options") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        test::random random{seed};
        mr::write_options writing;
        mr::table_options reading;
        if (random.one_in(2)) writing.delimiter = random.pick({",", ";", "\t", "|"}); // The reader finds these.
        if (random.one_in(5)) reading.delimiter = writing.delimiter = random.pick({":", " ", "||", "→"});
        if (random.one_in(4)) reading.decimal = writing.decimal = ',';
        if (random.one_in(3)) reading.null_words = {writing.null_word = random.pick({"NA", "\\N"})};
        if (random.one_in(3)) writing.line_end = "\r\n";
        writing.quote_all = random.one_in(4);
        check_round_trip(random_batches(random, 0), writing, reading);
    }
}
