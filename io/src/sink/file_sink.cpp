#include "native.hpp"
#include "sink/staged_file.hpp"
#include "source/paths.hpp"

#include <millrace/runtime/run_blocking.hpp>

#include <charconv>

namespace millrace {
namespace detail {
namespace {

/// Returns the number in a path such as /dev/fd/1. A file that the shell has opened there must not be replaced.
std::optional<int> descriptor_named_by(const std::filesystem::path& path) {
    const std::string name = utf8_of(path.filename());
    int number = 0;
    const auto [end, fault] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (fault != std::errc{} || end != name.data() + name.size()) return std::nullopt;
    std::error_code ignored;
    if (!std::filesystem::equivalent(path.parent_path(), "/dev/fd", ignored)) return std::nullopt;
    return number;
}

// Links are followed one by one, since the last link may lead to a file that does not exist yet.
destination find_destination(const std::filesystem::path& given) {
    constexpr int most_links = 40;
    destination found;
    found.given = given;
    std::error_code failure;
    found.file = std::filesystem::absolute(given, failure); // The working directory may change meanwhile.
    for (int links = 0; !failure; ++links) {
        found.descriptor = descriptor_named_by(found.file);
        std::error_code ignored;
        if (found.descriptor || !std::filesystem::is_symlink(found.file, ignored)) break;
        found.file = found.file.parent_path() / std::filesystem::read_symlink(found.file, failure);
        if (links == most_links) failure = std::make_error_code(std::errc::too_many_symbolic_link_levels);
    }
    if (failure) throw_io_error(failure, given, "create");
    found.before = native::status(given);
    if (found.before.type == std::filesystem::file_type::directory || !found.file.has_filename())
        throw io_error{std::make_error_code(std::errc::is_a_directory), given, "is a directory, not a file"};
    return found;
}

class file_sink_state final : public sink_state {
public:
    explicit file_sink_state(std::filesystem::path path) : sink_state{utf8_of(path)}, path_{std::move(path)} {}

    task<std::unique_ptr<output>> open(output_options options) override {
        refuse_nul(path_, "create");
        const auto find = [this] { return find_destination(path_); };
        destination to = co_await run_blocking(find);
        if (to.descriptor) co_return co_await open_output(sink::descriptor(*to.descriptor), options);
        if (to.before.exists() && to.before.type != std::filesystem::file_type::regular) {
            file_facts facts;
            owned_handle device = co_await open_handle(path_, open_mode::existing, facts);
            co_return make_direct_output(std::move(device), options.sync);
        }
        if (options.append) co_return co_await open_appending_output(std::move(to), options);
        auto staged = std::make_unique<staged_file>(std::move(to), options);
        co_await staged->create();
        co_return staged;
    }

private:
    std::filesystem::path path_;
};

} // namespace
} // namespace detail

sink::sink(std::filesystem::path path) : state_{std::make_shared<detail::file_sink_state>(std::move(path))} {}

} // namespace millrace
