// Opening a reader on paths, on memory, and on inputs that its caller reads.

#include "bindings/reader.hpp"

#include <millrace/parse/table/from_arrow.hpp>
#include <millrace/runtime/completion.hpp>

#include <algorithm>
#include <cerrno>

/// A read that the caller has been asked for. The requesting task may end before the answer comes, and `into` then goes
/// with the task.
struct millrace_request {
    struct reply {
        reply(std::size_t bytes, int error) noexcept : size{bytes}, error_number{error} {}

        std::size_t size;
        int error_number;
        /// The caller has handed over this stream in place of bytes.
        std::shared_ptr<millrace::detail::stream_state> rest;
    };

    std::mutex mutex;
    std::span<std::byte> into;
    millrace::completion<reply> answered;
    std::shared_ptr<millrace_request> callers_share;
};

namespace millrace::detail {

namespace {

class input_of_caller {
public:
    input_of_caller(const millrace_input& input, std::string name, std::shared_ptr<caller_link> caller) noexcept
        : read_{input.read}, user_{input.user}, name_{std::move(name)}, caller_{std::move(caller)},
          is_in_sequence_{input.size == MILLRACE_UNKNOWN_SIZE} {}

    task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) {
        const auto asked = std::make_shared<millrace_request>();
        asked->into = into;
        const withdrawal on_leaving{*asked};
        const bool is_asked = caller_->unless_closed([&] {
            asked->callers_share = asked;
            read_(user_, asked.get(), offset, into.size());
        });
        if (!is_asked) throw cancelled{};
        const millrace_request::reply reply = co_await asked->answered;
        if (reply.error_number != 0) fail(reply.error_number, std::generic_category().message(reply.error_number));
        if (reply.size > into.size()) fail(EIO, "a read gave more bytes than it was asked for");
        if (reply.rest && !is_in_sequence_) fail(EINVAL, "a range was answered with a descriptor");
        if (reply.rest) rest_ = reply.rest;
        co_return reply.size;
    }

    task<std::size_t> read_some(std::span<std::byte> into) {
        std::size_t count = 0;
        if (!rest_) count = co_await read_at(position_, into);
        if (rest_) count = co_await rest_->read_some(into);
        position_ += count;
        co_return count;
    }

private:
    struct withdrawal {
        ~withdrawal() {
            const std::lock_guard no_copy_is_running{asked.mutex};
            asked.into = {};
        }
        millrace_request& asked;
    };

    [[noreturn]] void fail(int error_number, std::string_view what) const {
        throw io_error{{error_number, std::generic_category()}, path_from_utf8(name_), what};
    }

    decltype(millrace_input::read) read_;
    void* user_;
    std::string name_;
    std::shared_ptr<caller_link> caller_;
    bool is_in_sequence_;
    std::uint64_t position_ = 0;
    std::shared_ptr<stream_state> rest_;
};

source source_of_path(millrace_reader& reader, const char* name) {
    const std::filesystem::path& path = reader.paths.emplace_back(path_from_utf8(name));
    std::error_code found_by_the_read;
    const bool is_pattern =
        std::string_view{name}.find_first_of("*?[") != std::string_view::npos && !exists(path, found_by_the_read);
    return is_pattern ? source::glob(path) : source{path};
}

source source_of_input(millrace_reader& reader, const millrace_input& input) {
    const std::string name = input.name != nullptr ? input.name : "(input)";
    if (input.read != nullptr) {
        input_of_caller bytes{input, name, reader.caller};
        if (input.size == MILLRACE_UNKNOWN_SIZE) return named_source(source::stream(std::move(bytes)), name);
        return named_source(paced_source(source::ranged(std::move(bytes), input.size), 0, input.requests_at_once),
                            name);
    }
    if (input.bytes == nullptr && input.name != nullptr) return source_of_path(reader, input.name);
    reader.borrows_memory = true;
    const std::span bytes{static_cast<const std::byte*>(input.bytes), static_cast<std::size_t>(input.size)};
    return named_source(source::borrow(bytes), name);
}

} // namespace
} // namespace millrace::detail

millrace_reader* millrace_open(const char* path) try {
    auto reader = std::make_unique<millrace_reader>();
    reader->from = reader->paths.emplace_back(millrace::detail::path_from_utf8(path));
    return reader.release();
} catch (const std::exception&) {
    return nullptr;
}

millrace_reader* millrace_open_inputs(const millrace_input* inputs, size_t count) try {
    auto reader = std::make_unique<millrace_reader>();
    std::vector<millrace::source>& parts = reader->inputs;
    for (const millrace_input& input : std::span{inputs, count})
        parts.push_back(millrace::detail::source_of_input(*reader, input));
    reader->has_only_paths = reader->paths.size() == count;
    reader->from = count == 1 ? parts.front() : millrace::source::joined(parts);
    return reader.release();
} catch (const std::exception&) {
    return nullptr;
}

int millrace_follow(millrace_reader* reader, int once) {
    return reader->guarded([&] {
        if (!reader->has_only_paths || reader->paths.empty())
            throw millrace::usage_error{"only local files, folders and patterns can be followed"};
        millrace::follow_options how;
        how.once = once != 0;
        reader->from = millrace::source::follow_all(reader->paths, how);
        return millrace_ok;
    });
}

millrace_reader* millrace_open_arrow(ArrowArrayStream* stream) try {
    auto reader = std::make_unique<millrace_reader>();
    reader->imported = millrace::from_arrow(stream);
    return reader.release();
} catch (const std::exception&) {
    return nullptr;
}

void millrace_reply(millrace_request* request, const void* bytes, size_t size, int error_number) {
    const std::shared_ptr<millrace_request> asked = std::move(request->callers_share);
    if (error_number == 0) {
        const std::lock_guard copying{asked->mutex};
        std::copy_n(static_cast<const std::byte*>(bytes), std::min(size, asked->into.size()), asked->into.begin());
    }
    asked->answered.set(millrace_request::reply{size, error_number});
}

void millrace_reply_with_descriptor(millrace_request* request, int descriptor) {
    const std::shared_ptr<millrace_request> asked = std::move(request->callers_share);
    millrace_request::reply reply{0, 0};
    try {
        reply.rest = millrace::detail::descriptor_stream(descriptor);
    } catch (const millrace::io_error& failure) {
        reply.error_number = failure.code().default_error_condition().value();
    } catch (const std::bad_alloc&) {
        reply.error_number = ENOMEM;
    }
    asked->answered.set(std::move(reply));
}
