#pragma once

#include <millrace/io/detail/output.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/runtime/moved.hpp>

#include <filesystem>
#include <memory>

namespace millrace {

/// Takes all the bytes that it is given, as a span or as text, one write_all at a time.
template <class Writer>
concept byte_writer = requires(Writer& writer, std::span<const std::byte> bytes) {
    { writer.write_all(bytes) } -> awaitable;
} || requires(Writer& writer, std::string_view text) {
    { writer.write_all(text) } -> awaitable;
};

/// Where a writer puts its bytes. Nothing is opened until a writer starts. Copies are cheap and refer
/// to the same thing.
class MILLRACE_API sink {
public:
    /// A file is written under a hidden name in its final folder, and renamed once it is whole. A link is followed, and
    /// a device or a named pipe is written as it is.
    sink(std::filesystem::path path);
    template <std::convertible_to<std::filesystem::path> Path>
        requires(!std::same_as<Path, std::filesystem::path>)
    sink(const Path& path) : sink{std::filesystem::path{path}} {}

    /// Writes to a pipe, a terminal or anything else, from its current position; 1 is standard output. The sink uses a
    /// duplicate of the descriptor, and the caller still closes its own.
    static sink descriptor(int number);

    /// Keeps `writer`, and writes to it. A named writer that cannot be copied, such as a connection,
    /// is borrowed instead: it must outlive the writing, and can be used again afterwards.
    template <class Writer>
        requires byte_writer<detail::argument_t<Writer>>
    static sink stream(Writer&& writer) {
        using stored = detail::argument_t<Writer>;
        if constexpr (std::is_lvalue_reference_v<Writer> && !std::copy_constructible<stored>) {
            return sink{std::shared_ptr<detail::sink_state>{std::make_shared<stream_of<Writer>>(writer)}};
        } else {
            return sink{std::shared_ptr<detail::sink_state>{
                std::make_shared<stream_of<stored>>(detail::accept(std::forward<Writer>(writer)))}};
        }
    }

private:
    friend struct sink_access;
    explicit sink(std::shared_ptr<detail::sink_state> state) noexcept : state_{std::move(state)} {}

    template <byte_writer Kept>
    struct stream_of final : detail::stream_sink_state {
        explicit stream_of(Kept writer) : kept{std::forward<Kept>(writer)} {}
        task<void> write_all(std::string_view text) override {
            if constexpr (requires(std::span<const std::byte> bytes) { kept.write_all(bytes); }) {
                co_await kept.write_all(std::as_bytes(std::span{text}));
            } else {
                co_await kept.write_all(text);
            }
        }
        Kept kept;
    };

    std::shared_ptr<detail::sink_state> state_;
};

namespace detail {

/// Resumes:  on any worker of the awaiting task's context.
/// Cancel:   leaves nothing behind.
/// Throws:   io_error, cancelled.
MILLRACE_API task<std::unique_ptr<output>> open_output(sink to, output_options options);

/// Makes the names in a folder durable, as a rename needs.
MILLRACE_API task<void> sync_folder_names(std::filesystem::path folder);

/// Returns the sink's path in UTF-8, or a word in brackets if it has no path.
MILLRACE_API const std::string& sink_name(const sink& to);

} // namespace detail
} // namespace millrace
