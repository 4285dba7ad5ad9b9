#include "command_input.hpp"
#include "flag_wording.hpp"
#include "subcommands.hpp"

#include <cstdio>

namespace millrace::cli {
namespace {

void run(const request& asked) {
    static const flag_wording flags;
    option_wording::use(flags);
    command_input input{asked};
    asked.what->run(input, asked);
    input.end_trace();
}

} // namespace
} // namespace millrace::cli

int main(int argc, char** argv) {
    const auto fail = [](const char* message, int status) {
        std::fprintf(stderr, "millrace: %s\n", message);
        return status;
    };
    try {
        if (const auto asked = millrace::cli::parse_arguments(millrace::cli::start_up(argc, argv)))
            millrace::cli::run(*asked);
        return 0;
    } catch (const millrace::usage_error& wrong) {
        return fail(wrong.what(), 2);
    } catch (const millrace::io_error& failure) {
        if (failure.code() == std::errc::broken_pipe) return millrace::cli::end_for_closed_pipe();
        return fail(failure.what(), 1);
    } catch (const std::bad_alloc&) {
        return fail("out of memory; lower --memory-bytes or --threads", 1);
    } catch (const std::exception& failure) {
        return fail(failure.what(), 1);
    }
}
