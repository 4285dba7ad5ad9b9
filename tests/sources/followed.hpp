#pragma once

#include "runtime/waits.hpp"
#include "sources/folder.hpp"

namespace test {

/// A folder of logs and a follower of its lines, which runs only while it is asked for more.
struct followed_logs {
    explicit followed_logs(mr::executor& on = test::context()) : context{on} {
        options.on_notice = [this](const std::string& notice) { notices.push_back(notice); };
    }
    followed_logs(const followed_logs&) = delete;
    followed_logs& operator=(const followed_logs&) = delete;
    ~followed_logs() { stop(); }

    /// Starts a follower where the last one stood, by way of the position's text.
    void start(std::string_view target = "app.log", bool once = false) {
        stop();
        mr::follow_options how;
        how.once = once;
        options.resume = mr::position::from_string(reached.to_string());
        blocks = mr::read_lines(mr::source::follow(folder.at(target), how), options);
    }
    void stop() {
        if (blocks) context.block_on(blocks->close());
        blocks.reset();
    }

    void append(std::string_view text, std::string_view name = "app.log") const {
        std::filesystem::create_directories(folder.at(name).parent_path());
        std::ofstream{folder.at(name), std::ios::app | std::ios::binary} << text;
    }
    void rename(std::string_view from, std::string_view to) const {
        std::filesystem::rename(folder.at(from), folder.at(to));
    }

    /// Lines with their ends, until there are `bytes` or the follower has ended.
    mr::task<std::string> more(std::size_t bytes) {
        std::string text;
        while (text.size() < bytes) {
            const std::optional<mr::line_block> block = co_await blocks->next();
            if (!block) break;
            for (const mr::slice line : *block) (text += line.view()) += '\n';
            reached = block->position();
            first_line = block->first_line();
        }
        co_return text;
    }

    /// The limit is only there to fail instead of hanging.
    std::string take(std::size_t bytes) { return context.block_on(mr::with_timeout(60s, more(bytes))); }
    void expect(std::string_view text) { CHECK(take(text.size()) == text); }

    /// Lets the follower look at the files, and checks that it finds nothing.
    void expect_nothing() {
        const mr::job<std::string> waiting = context.spawn(more(1));
        eventually([&] { return waiting.done() || mentions(to_string(context.dump()), "(inotify)"); });
        waiting.cancel();
        CHECK_THROWS_AS(context.block_on(waiting), mr::cancelled);
    }

    /// All that a follower which is started now finds.
    std::string catch_up(std::string_view target = "app.log") {
        start(target, true);
        return take(std::string::npos);
    }

    mr::executor& context;
    source_folder folder;
    mr::read_options options;
    std::vector<std::string> notices;
    mr::position reached;
    std::uint64_t first_line = 0; ///< Of the last block.
    std::optional<mr::async_generator<mr::line_block>> blocks;
};

} // namespace test
