#pragma once

#include <millrace/parse/read/parse_file.hpp>

namespace millrace {

/// Identifies a file within the loader that returned the id.
enum class file_id : std::size_t {};

struct loader_options : read_options {
    loader_options() {} // NOLINT(modernize-use-equals-default): see read_options

    /// Zero allows one load for each worker.
    std::size_t max_concurrent_loads = 0;
};

/// `queued` and `loading` apply to a reload too. `failed` means that no version of the file has loaded.
enum class load_state : std::uint8_t { unloaded, queued, loading, loaded, failed };

struct file_status {
    file_status() noexcept {} // NOLINT(modernize-use-equals-default): see read_options

    load_state state = load_state::unloaded;
    std::size_t owners = 0;
    std::uint64_t version = 0; ///< How many times a load has been published.
    parse_status parsing;      ///< Describes the running load, or else the last load.
    std::exception_ptr error;  ///< What the last load threw, if it failed.
};

} // namespace millrace
