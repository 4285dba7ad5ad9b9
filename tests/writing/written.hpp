#pragma once

#include "sources/folder.hpp"

namespace test {

/// A stream that keeps what it is given.
struct collector {
    mr::task<void> write_all(std::string_view more) const {
        *bytes += more;
        co_return;
    }

    std::string* bytes;
};

template <mr::cell_source... Values>
mr::batch one_row(std::string_view columns, const Values&... values) {
    mr::batch_builder builder{mr::schema::from_string(columns)};
    builder.add_row(values...);
    return builder.finish();
}

inline mr::async_generator<mr::batch> each_of(std::vector<mr::batch> batches) {
    for (const mr::batch& each : batches) co_yield each;
}

struct written {
    std::string text;
    std::vector<std::string> notices;
};

inline written write_text(std::vector<mr::batch> batches, mr::write_options options = {}) {
    written result;
    options.on_notice = [&](const std::string& notice) { result.notices.push_back(notice); };
    context().block_on(
        mr::write_batches(mr::sink::stream(collector{&result.text}), each_of(std::move(batches)), options));
    return result;
}

inline mr::write_options as_jsonl() {
    mr::write_options options;
    options.format = mr::format::jsonl;
    return options;
}

} // namespace test
