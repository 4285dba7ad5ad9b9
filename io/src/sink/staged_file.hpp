#pragma once

#include "sink/outputs.hpp"

namespace millrace::detail {

/// Writes a file under a hidden name beside its destination, and renames the file when it is complete.
///
/// O1: the name holds the old file until the rename, and the whole new one after it.
/// O2: whatever fails, only a kill leaves a hidden file behind.
class staged_file final : public output {
public:
    /// With `append`, the commit fails if a writer that takes no lock has changed the old file, whose rows would be
    /// lost.
    staged_file(destination to, output_options options) noexcept;
    ~staged_file() override { discard(); }

    task<void> create();
    task<void> write(std::string_view bytes) override { return write_next(*handle_, bytes_to_write(bytes)); }
    task<void> commit() override;
    task<void> abandon() override;

    /// Returns the path that holds the bytes until the commit.
    [[nodiscard]] const std::filesystem::path& hidden_path() const noexcept { return temporary_; }

private:
    [[nodiscard]] std::filesystem::path hidden_name() const;
    void take_place();
    [[noreturn]] void refuse_overtaken() const;
    void discard() noexcept;

    destination to_;
    output_options options_;
    owned_handle handle_;
    std::filesystem::path temporary_; ///< Empty unless the temporary file exists.
    std::filesystem::path backup_;    ///< Empty unless the backup exists.
};

} // namespace millrace::detail
