#include "flow/read/pipeline.hpp"
#include "flow/read/memory_wait.hpp"
#include "interleaving/harness.hpp"

// The real pipeline, feed and window, over inputs in memory and a format that only checks its turns.

namespace millrace::detail {

const table_format* choose_format(const table_options& /*options*/, std::string_view /*path*/, preview& /*start*/) {
    return nullptr; // No stage here asks.
}

task<bool> wait_for_memory(memory_account& /*account*/, std::size_t /*bytes*/) {
    co_return false; // These texts are far too short to need it.
}

namespace {

struct scripted_world {
    std::vector<std::string> texts;
    bool in_sequence = false;
    int open_inputs = 0;
};

class scripted_input final : public input {
public:
    scripted_input(scripted_world& world, std::size_t index) : world_{world}, text_{world.texts[index]} {
        if (!world.in_sequence) size = text_.size();
        ++world_.open_inputs;
    }
    ~scripted_input() override { --world_.open_inputs; }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        test::explore::step();
        co_return text_.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
    }

private:
    scripted_world& world_;
    const std::string& text_;
};

class scripted_inputs final : public inputs {
public:
    explicit scripted_inputs(scripted_world& world) noexcept : world_{world} {}

    task<std::unique_ptr<input>> open(std::size_t index, budget& shares) override {
        if (index == 0 && count() > 1) shares.expect_many(false);
        co_return std::make_unique<scripted_input>(world_, index);
    }
    [[nodiscard]] std::size_t count() const noexcept override { return world_.texts.size(); }

private:
    scripted_world& world_;
};

struct copied_block final : text_block {
    std::string text;
    bool last = false;
};

/// Stitching puts all the text so far in place of a block's own, so a wrong turn shows. A '!' is a fault.
class prefix_splitter final : public splitter {
public:
    [[nodiscard]] std::unique_ptr<text_block> scan(chunk piece) const override {
        test::explore::step();
        auto made = std::make_unique<copied_block>();
        made->text = piece.text.view();
        made->last = piece.last;
        return made;
    }

    bool stitch(text_block& scanned) override {
        auto& own = static_cast<copied_block&>(scanned);
        std::string before = so_far_;
        test::explore::step();
        if (own.text.find('!') != std::string::npos) own.failure = std::make_exception_ptr(std::range_error{"!"});
        if (!own.text.empty()) own.text = so_far_ = before + own.text;
        return !own.last && !own.failure;
    }

private:
    std::string so_far_;
};

struct prefix_plan final : text_plan {
    [[nodiscard]] std::unique_ptr<splitter> split(const reporter& /*report*/, text_origin /*origin*/,
                                                  bool /*reaches_end*/) const override {
        return std::make_unique<prefix_splitter>();
    }
    [[nodiscard]] memory_needs needs() const noexcept override { return {}; }
};

struct prefix_product {
    std::string text;

    [[nodiscard]] std::size_t held_bytes() const noexcept { return 3; }
};

struct prefix_stage final : stage<prefix_product> {
    task<input_work<prefix_product>> plan(feed& /*text*/, input_place /*place*/) override {
        input_work<prefix_product> work;
        work.plan = std::make_shared<prefix_plan>();
        work.convert = [](const std::shared_ptr<text_block>& records) {
            test::explore::step();
            return prefix_product{static_cast<copied_block&>(*records).text};
        };
        co_return work;
    }
};

/// Takes at most `most` products, and closes. A failure is noted as "failed".
task<std::string> drain_pipeline(scripted_world& world, std::size_t memory_bytes, std::size_t most) {
    read_options options;
    options.chunk_bytes = 3;
    options.memory_bytes = memory_bytes;
    scheduler& owner = (co_await current_scope{}).owner();
    const auto flow = std::make_shared<pipeline<prefix_product>>(std::make_unique<scripted_inputs>(world), options,
                                                                 std::make_unique<prefix_stage>(), owner, nullptr);
    flow->start();
    std::string seen;
    try {
        while (most != 0) {
            const auto part = co_await flow->next();
            if (!part) break;
            if (!part->product || part->product->text.empty()) continue;
            seen += part->product->text + ' ';
            --most;
        }
    } catch (const std::range_error&) {
        seen += "failed";
    }
    co_await flow->close();
    while (auto closing = flow->take_closing()) co_await *closing;
    co_return world.open_inputs == 0 ? seen : "an input is still open";
}

void explore_pipeline(scripted_world world, std::size_t memory_bytes, std::size_t most, std::string_view expected) {
    const auto scenario = [&] {
        explored_executor executor{2};
        const std::string seen = finish(executor.spawn(drain_pipeline(world, memory_bytes, most)));
        if (seen != expected) FAIL(seen);
    };
    explore(1, scenario, 150);
}

constexpr std::size_t every_product = 100;

} // namespace

TEST_CASE("the pipeline stitches and delivers every chunk once and in order, however its lanes interleave") {
    const bool in_sequence = GENERATE(false, true);
    explore_pipeline({{"abcdefghi"}, in_sequence}, 0, every_product, "abc abcdef abcdefghi ");
}

TEST_CASE("later inputs never take the room that the first needs") {
    explore_pipeline({{"abcdef", "gh", "ijklmn"}}, 64, every_product, "abc abcdef gh ijk ijklmn ");
}

TEST_CASE("the pipeline delivers all that precedes a failure, and nothing after it") {
    explore_pipeline({{"abcdef", "g!hijk", "lmn"}}, 0, every_product, "abc abcdef g!h failed");
}

TEST_CASE("a pipeline that is closed half-way closes every input") {
    explore_pipeline({{"abcdefghi", "jkl"}}, 0, 1, "abc ");
}

} // namespace millrace::detail
