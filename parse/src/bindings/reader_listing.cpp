// This file lists the files that a reader's inputs stand for.

#include "bindings/reader.hpp"

#include <millrace/io/detail/found_files.hpp>

namespace millrace::detail {
namespace {

task<void> list_for_caller(std::shared_ptr<reader_call> call, source from) {
    call->files = co_await list_files(std::move(from));
}

} // namespace
} // namespace millrace::detail

int millrace_list(millrace_reader* reader) {
    using namespace millrace::detail;
    return reader->guarded([&] {
        if (!reader->from) throw millrace::usage_error{"this reader has no files: it holds a table or an Arrow stream"};
        const auto done = run_call(*reader, reader_call::kind::list,
                                   [&](auto call) { return list_for_caller(std::move(call), *reader->from); });
        if (!done) return millrace_pending;
        reader->listed = std::move(done->files);
        return millrace_ok;
    });
}

const char* millrace_listed_file(const millrace_reader* reader, size_t index) {
    return index < reader->listed.size() ? reader->listed[index].name().c_str() : nullptr;
}

int millrace_listing_takes(const char* name, int is_file, const char* part) {
    return millrace::detail::listing_takes(name, is_file != 0, part) ? 1 : 0;
}

size_t millrace_listed_depth(const millrace_reader* reader, size_t index) {
    return index < reader->listed.size() ? millrace::detail::found_depth(reader->listed[index]) : 0;
}

void millrace_set_found_depth(millrace_reader* reader, size_t index, size_t depth) {
    if (index < reader->inputs.size()) millrace::detail::set_found_depth(reader->inputs[index], depth);
}
