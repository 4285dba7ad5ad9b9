// The tables of named options, as C sees them.

#include "bindings/reader.hpp"

namespace {

template <class Option>
millrace_option described_for_c(const Option& option) noexcept {
    constexpr std::array takes{"text", "choice", "truth", "count", "size", "words", "names", "types", "formats"};
    // The tables hold literals, which end in a NUL.
    return {option.name.data(), takes[static_cast<std::size_t>(option.takes)], option.placeholder.data(),
            option.help.data()};
}

} // namespace

millrace_option millrace_read_option(size_t index) {
    for (const auto known : {millrace::named_read_options(), millrace::named_table_options()}) {
        if (index < known.size()) return described_for_c(known[index]);
        index -= known.size();
    }
    return {};
}

int millrace_set(millrace_reader* reader, const char* option, const char* value) {
    return reader->guarded([&] {
        millrace::find_read_option(option).set(reader->settings, value, option);
        return millrace_ok;
    });
}

millrace_option millrace_write_option(size_t index) {
    const auto known = millrace::named_write_options();
    return index < known.size() ? described_for_c(known[index]) : millrace_option{};
}

int millrace_set_output(millrace_reader* reader, const char* option, const char* value) {
    return reader->guarded([&] {
        millrace::find_write_option(option).set(reader->output, value, option);
        return millrace_ok;
    });
}
