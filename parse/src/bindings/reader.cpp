// This file creates and closes a reader, and changes its settings.

#include "bindings/reader.hpp"

#include <millrace/detail/printable.hpp>

namespace mr = millrace;

millrace_reader::millrace_reader() {
    settings.options.on_notice = [link = caller](const std::string& text) { link->add_notice(text); };
    output.on_notice = settings.options.on_notice;
}

mr::source millrace_reader::take_source() {
    if (!from)
        throw mr::usage_error{
            "this reader has no text to read: it holds a table, or an Arrow stream, which is read once"};
    // Opening a pipe again works, and would silently give the rows that the first read left over.
    for (const std::filesystem::path& path : has_been_read ? std::span{paths} : std::span<std::filesystem::path>{}) {
        std::error_code found_by_the_read;
        if (is_other(status(path, found_by_the_read)))
            throw mr::usage_error{mr::detail::printable_path(path) +
                                  " has been read already, and a pipe cannot go back"};
    }
    has_been_read = true;
    return *from;
}

mr::async_generator<mr::batch> millrace_reader::take_batches() {
    if (imported) return *std::exchange(imported, std::nullopt);
    return read_batches(take_source(), options_with_hooks());
}

mr::table_options millrace_reader::options_with_hooks() const {
    mr::table_options options = settings.options;
    if (caller->hooks.progress == nullptr) return options;
    options.on_progress = [link = caller](const mr::progress& now) {
        link->unless_closed([&] {
            link->hooks.progress(link->hooks.user, now.bytes_done, now.bytes_total.value_or(MILLRACE_UNKNOWN_SIZE));
        });
    };
    return options;
}

mr::context& millrace_reader::workers() {
    const std::int64_t process = mr::detail::this_process();
    if (first_process == 0) first_process = process;
    if ((call || cursor) && busy_process != process) throw mr::usage_error{mr::detail::read_belongs_to_parent};
    busy_process = process;
    return mr::detail::shared_context(settings.runtime);
}

namespace {

/// In a forked child, the reader's jobs and locks belong to threads that the process does not have.
bool is_inherited(const millrace_reader& reader) noexcept {
    const std::int64_t first = reader.first_process;
    return first != 0 && first != mr::detail::this_process();
}

} // namespace

void millrace_close(millrace_reader* reader) {
    if (reader == nullptr || is_inherited(*reader)) return;
    reader->caller->close();
    reader->running.cancel();
    if (reader->borrows_memory && reader->call) {
        reader->guarded([&] {
            reader->workers().block_on(reader->running);
            return millrace_ok;
        });
    }
    delete reader;
}

void millrace_cancel(millrace_reader* reader) {
    if (!is_inherited(*reader)) reader->stop.request_stop();
}

void millrace_set_hooks(millrace_reader* reader, millrace_hooks hooks) { reader->caller->hooks = hooks; }

void millrace_set_range(millrace_reader* reader, millrace_split_point begin, millrace_split_point end) {
    reader->settings.options.byte_range = {{begin.offset, begin.line, begin.text_offset},
                                           {end.offset, end.line, end.text_offset}};
}

millrace_error millrace_last_error(const millrace_reader* reader) { return reader->last_failure.details(); }

const char* millrace_next_notice(millrace_reader* reader) {
    std::optional<std::string> oldest = reader->caller->take_notice();
    if (!oldest) return nullptr;
    reader->last_text = std::move(*oldest);
    return reader->last_text.c_str();
}
