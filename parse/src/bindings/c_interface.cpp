#include <millrace/detail/printable.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/millrace.h>
#include <millrace/parse/detail/named_options.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/read/split_points.hpp>
#include <millrace/parse/table/arrow.hpp>

#include <deque>

#include <pthread.h>
#include <unistd.h>

namespace {

using namespace millrace;

std::mutex contexts_mutex;
#ifndef _WIN32
// A child must not inherit it locked.
const int fork_handlers =
    pthread_atfork([] { contexts_mutex.lock(); }, [] { contexts_mutex.unlock(); }, [] { contexts_mutex.unlock(); });
#endif

/// Never destroyed, since a stream may be read at exit. A forked child has none of its parent's
/// threads, so the process is part of the key.
context& shared_context(const context_options& options) {
    const std::lock_guard guard{contexts_mutex};
    static auto* const contexts = new std::map<std::tuple<std::int64_t, std::size_t, backend>, context>;
    return contexts->try_emplace({getpid(), options.threads, options.backend}, options).first->second;
}

struct notice_queue {
    std::mutex mutex;
    std::deque<std::string> texts;
};

} // namespace

struct millrace_reader {
    explicit millrace_reader(std::string_view path) : from{std::u8string{path.begin(), path.end()}} {
        settings.options.on_notice = [queue = notices](const std::string& text) {
            const std::lock_guard guard{queue->mutex};
            queue->texts.push_back(text);
        };
    }

    template <class Call>
    int guarded(Call call) noexcept {
        const auto fail = [this](millrace_status status, const millrace_error& details) {
            failure = std::current_exception(); // Keeps the message alive.
            error = details;
            return status;
        };
        try {
            call();
            return millrace_ok;
        } catch (const parse_error& cause) {
            return fail(millrace_parse_error,
                        {cause.what(), cause.line(), cause.field(), cause.offset(), 0, nullptr, 0});
        } catch (const io_error& cause) {
            const std::error_condition code = cause.code().default_error_condition();
            return fail(millrace_io_error, {cause.what(), 0, 0, 0,
                                            code.category() == std::generic_category() ? code.value() : 0, nullptr, 0});
        } catch (const std::exception& cause) {
            return fail(dynamic_cast<const usage_error*>(&cause) != nullptr      ? millrace_usage_error
                        : dynamic_cast<const std::bad_alloc*>(&cause) != nullptr ? millrace_out_of_memory
                                                                                 : millrace_other_error,
                        {cause.what(), 0, 0, 0, 0, nullptr, 0});
        }
    }

    source from;
    detail::read_settings settings;
    std::optional<table> loaded;
    std::vector<const reject*> rejects;
    std::shared_ptr<notice_queue> notices = std::make_shared<notice_queue>();
    std::string last_notice;
    std::exception_ptr failure;
    millrace_error error{};
};

millrace_reader* millrace_open(const char* path) try {
    return new millrace_reader{path};
} catch (const std::exception&) {
    return nullptr;
}

void millrace_close(millrace_reader* reader) { delete reader; }

int millrace_set(millrace_reader* reader, const char* option, const char* value) {
    return reader->guarded([&] { detail::find_read_option(option).set(reader->settings, value, option); });
}

int millrace_split(millrace_reader* reader, size_t parts, millrace_split_point* points) {
    return reader->guarded([&] {
        const auto& [options, runtime] = reader->settings;
        for (const split_point& each : shared_context(runtime).block_on(split_points(reader->from, parts, options)))
            *points++ = {each.offset, each.line, each.text_offset};
    });
}

void millrace_set_range(millrace_reader* reader, millrace_split_point begin, millrace_split_point end) {
    reader->settings.options.byte_range = {{begin.offset, begin.line, begin.text_offset},
                                           {end.offset, end.line, end.text_offset}};
}

int millrace_load(millrace_reader* reader) {
    return reader->guarded([&] {
        reader->rejects.clear();
        reader->loaded.reset();
        reader->loaded =
            shared_context(reader->settings.runtime).block_on(read_table(reader->from, reader->settings.options));
        for (const batch& rows : reader->loaded->batches()) {
            for (const reject& bad : rows.rejects()) reader->rejects.push_back(&bad);
        }
    });
}

int millrace_export(millrace_reader* reader, ArrowArrayStream* stream) {
    return reader->guarded([&] {
        const auto& [options, runtime] = reader->settings;
        *stream = reader->loaded ? to_arrow(*reader->loaded)
                                 : to_arrow(shared_context(runtime), read_batches(reader->from, options));
    });
}

millrace_error millrace_last_error(const millrace_reader* reader) { return reader->error; }

millrace_error millrace_reject(const millrace_reader* reader, size_t index) {
    if (index >= reader->rejects.size()) return {};
    const reject& bad = *reader->rejects[index];
    return {bad.message.c_str(), bad.line, bad.field, bad.offset, 0, bad.raw.data(), bad.raw.size()};
}

const char* millrace_next_notice(millrace_reader* reader) {
    const std::lock_guard guard{reader->notices->mutex};
    if (reader->notices->texts.empty()) return nullptr;
    reader->last_notice = std::move(reader->notices->texts.front());
    reader->notices->texts.pop_front();
    return reader->last_notice.c_str();
}
