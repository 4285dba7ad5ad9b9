#pragma once

#include "handle.hpp"
#include "source/paths.hpp"

#include <millrace/io/source.hpp>

namespace millrace {

struct source_access {
    static detail::source_state& state(const source& from) {
        if (!from.state_) throw usage_error{"this source has been moved from"};
        return *from.state_;
    }

    template <std::derived_from<detail::source_state> State, class... Arguments>
    static source make(Arguments&&... arguments) {
        return source{
            std::shared_ptr<detail::source_state>{std::make_shared<State>(std::forward<Arguments>(arguments)...)}};
    }

    /// Null for a source of another kind.
    template <std::derived_from<detail::source_state> State>
    static State* as(const source& from) {
        return dynamic_cast<State*>(&state(from));
    }
};

namespace detail {

class file_version;

/// Whatever has the path `name`: a file, a pipe or a folder.
class file_state final : public source_state {
public:
    explicit file_state(std::string path, pin how = pin::none) noexcept : pin_{how} { name = std::move(path); }
    /// For a regular file that is open already.
    explicit file_state(owned_handle opened) : pin_{pin::descriptor}, handle_{std::move(opened)} {
        name = utf8_of(handle_->path);
    }

    task<std::unique_ptr<input>> open(inflate_limits limits) override;
    [[nodiscard]] bool is_pinned() const noexcept { return pin_ != pin::none; }

private:
    pin pin_;
    // The first opening of a pinned file sets these, and ends before any other begins.
    owned_handle handle_;
    std::shared_ptr<file_version> version_;
};

/// A source that stands for others, and has no bytes of its own.
class list_state : public source_state {
public:
    /// Returns at least one member. No member is a list, a folder or a zip archive whose name ends in .zip.
    virtual task<std::vector<source>> members(inflate_limits limits) = 0;
    task<std::unique_ptr<input>> open(inflate_limits limits) final;
};

} // namespace detail
} // namespace millrace
