#pragma once

#include <millrace/io/file.hpp>
#include <millrace/parse/read/file_status.hpp>
#include <millrace/runtime/executor.hpp>

// These classes implement loader and lease independently of the parser's type.

namespace millrace::detail {

class file_registry;
struct file_entry;

class MILLRACE_API file_claim {
public:
    file_claim() noexcept = default;
    file_claim(std::shared_ptr<file_registry> registry, file_entry& file) noexcept;
    file_claim(const file_claim& other) noexcept;
    file_claim(file_claim&& other) noexcept = default;
    file_claim& operator=(file_claim other) noexcept;
    ~file_claim();

    [[nodiscard]] bool ready() const;
    [[nodiscard]] std::shared_ptr<const void> get() const;
    task<void> until_ready() const;

private:
    [[nodiscard]] file_registry& registry() const;

    std::shared_ptr<file_registry> registry_;
    file_entry* file_ = nullptr;
};

/// A file whose status cannot be read counts as missing. The attempt to open the file then reports the cause.
MILLRACE_API task<file_info> status_or_missing(std::filesystem::path path);

/// Loads a file, and sets its last argument to the status that the file had before it was read.
using load_function = std::function<task<std::shared_ptr<const void>>(const std::filesystem::path&, const read_options&,
                                                                      const parse_monitor&, file_info&)>;

class MILLRACE_API shared_files {
public:
    shared_files(executor& context, const loader_options& options, load_function load);
    shared_files(const shared_files&) = delete;
    shared_files& operator=(const shared_files&) = delete;
    ~shared_files();

    file_id add(const std::filesystem::path& path);
    file_claim acquire(file_id file);
    void reload(file_id file);
    void watch();
    void flush();
    [[nodiscard]] std::size_t queue_length() const;
    [[nodiscard]] file_status status(file_id file) const;
    task<void> wait_all() const;

private:
    std::shared_ptr<file_registry> registry_;
};

} // namespace millrace::detail
