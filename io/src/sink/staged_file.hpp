#pragma once

#include "sink/outputs.hpp"

namespace millrace::detail {

/// A file that is written beside its place under a hidden name, and takes that place when it is whole.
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

    /// Where the bytes are until they have taken their place.
    [[nodiscard]] const std::filesystem::path& hidden_path() const noexcept { return temporary_; }

private:
    [[nodiscard]] std::filesystem::path hidden_name() const;
    void take_place();
    [[noreturn]] void refuse_overtaken() const;
    void discard() noexcept;

    destination to_;
    output_options options_;
    owned_handle handle_;
    std::filesystem::path temporary_; ///< Empty unless it exists.
    std::filesystem::path backup_;    ///< The same.
};

} // namespace millrace::detail
