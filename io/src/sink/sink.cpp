#include "native.hpp"
#include "sink/outputs.hpp"

namespace millrace {

struct sink_access {
    static detail::sink_state& state(const sink& to) {
        if (!to.state_) throw usage_error{"this sink has been moved from"};
        return *to.state_;
    }
};

namespace detail {
namespace {

class stream_output final : public output {
public:
    explicit stream_output(std::shared_ptr<stream_sink_state> stream) noexcept : stream_{std::move(stream)} {}

    task<void> write(std::string_view bytes) override {
        if (!bytes.empty()) co_await stream_->write_all(bytes);
    }
    task<void> commit() override { co_return; }

private:
    std::shared_ptr<stream_sink_state> stream_;
};

class direct_output final : public output {
public:
    direct_output(std::shared_ptr<io_handle> handle, bool sync) noexcept : handle_{std::move(handle)}, sync_{sync} {}

    task<void> write(std::string_view bytes) override { return write_next(*handle_, bytes_to_write(bytes)); }
    task<void> commit() override {
        if (sync_) co_await sync_handle(*handle_);
    }

private:
    std::shared_ptr<io_handle> handle_;
    bool sync_;
};

class descriptor_sink_state final : public sink_state {
public:
    explicit descriptor_sink_state(int number)
        : sink_state{number == 1 ? "(standard output)" : "(descriptor " + std::to_string(number) + ")"},
          handle_{make_handle(name)} {
        native::duplicate(number, *handle_);
    }

    task<std::unique_ptr<output>> open(output_options options) override {
        co_return make_direct_output(handle_, options.sync);
    }

private:
    std::shared_ptr<io_handle> handle_;
};

} // namespace

task<void> output::begin(opening_maker& /*maker*/) { co_return; }

task<void> output::abandon() { co_return; }

std::unique_ptr<output> make_direct_output(std::shared_ptr<io_handle> handle, bool sync) {
    return std::make_unique<direct_output>(std::move(handle), sync);
}

task<std::unique_ptr<output>> stream_sink_state::open(output_options /*options*/) {
    co_return std::make_unique<stream_output>(shared_from_this());
}

task<std::unique_ptr<output>> open_output(sink to, output_options options) {
    co_return co_await sink_access::state(to).open(options);
}

task<void> sync_folder_names(std::filesystem::path folder) { return sync_folder(std::move(folder)); }

const std::string& sink_name(const sink& to) { return sink_access::state(to).name; }

} // namespace detail

sink sink::descriptor(int number) {
    return sink{std::shared_ptr<detail::sink_state>{std::make_shared<detail::descriptor_sink_state>(number)}};
}

} // namespace millrace
