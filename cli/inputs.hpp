#pragma once

#include <millrace/io/context.hpp>
#include <millrace/io/source.hpp>

#include <span>
#include <string>
#include <vector>

namespace millrace::cli {

/// The FILE arguments: paths, folders, patterns that the shell has left alone, and "-".
class inputs {
public:
    explicit inputs(std::span<const std::string> arguments);

    [[nodiscard]] source as_one() const;

    /// Whether `path` is one of the files. Folders and patterns are listed for that, once and for all, so that a
    /// file which is made there afterwards does not join them.
    bool include(const std::filesystem::path& path, context& on);

    /// Drops `output` from what folders and patterns have found, since a second run would find the first run's output.
    void leave_out(const std::filesystem::path& output, context& on);

    /// After include() or leave_out(), this counts files rather than arguments.
    [[nodiscard]] std::size_t count() const noexcept { return parts_.size(); }

private:
    struct part {
        source from;
        std::filesystem::path path; ///< Empty for a folder or a pattern.
        bool was_found = false;     ///< In a folder or by a pattern.
    };

    void list(context& on);

    std::vector<part> parts_;
};

} // namespace millrace::cli
