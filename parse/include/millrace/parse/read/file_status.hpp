#pragma once

#include <millrace/parse/read/parse_file.hpp>

namespace millrace {

/// A file of the loader that gave this id.
enum class file_id : std::size_t {};

struct loader_options : read_options {
    loader_options() {} // NOLINT(modernize-use-equals-default): see read_options

    /// Zero: one for each worker.
    std::size_t max_concurrent_loads = 0;
};

/// `queued` and `loading` are for a reload too, and `failed` means that there is no version at all.
enum class load_state : std::uint8_t { unloaded, queued, loading, loaded, failed };

struct file_status {
    file_status() noexcept {} // NOLINT(modernize-use-equals-default): see read_options

    load_state state = load_state::unloaded;
    std::size_t owners = 0;
    std::uint64_t version = 0; ///< How many times a load has been published.
    parse_status parsing;      ///< Of the running load, or the last.
    std::exception_ptr error;  ///< Of the last load.
};

} // namespace millrace
