#pragma once

#include "flow/read/feed.hpp"
#include "flow/resume/position_keeper.hpp"

namespace millrace::detail {

/// What a reader makes of a block, and how much memory that holds.
template <class Product>
concept flow_product = std::movable<Product> && requires(const Product& made) {
    { made.held_bytes() } noexcept -> std::same_as<std::size_t>;
};

/// Copies the options for the lanes, which may outlive the reader and therefore whatever the callbacks refer to.
template <std::derived_from<read_options> Options>
Options without_callbacks(Options options) noexcept {
    options.on_progress = nullptr;
    options.on_notice = nullptr;
    if constexpr (std::derived_from<Options, table_options>) options.on_restart = nullptr;
    return options;
}

/// Which of a source's inputs this is.
struct input_place {
    std::size_t index = 0;
    std::size_t count = 1;
};

/// What is to be done with one input.
template <flow_product Product>
struct input_work {
    input_work() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    std::optional<Product> opening;        ///< Delivered before the products of the input's blocks.
    std::shared_ptr<const text_plan> plan; ///< Null if no more of the input is to be read.
    std::size_t added_growth = 0;          ///< Beyond what the plan needs.
    /// Runs in parallel, on stitched blocks. The function may set a block's failure, and may keep the block.
    std::function<std::optional<Product>(const std::shared_ptr<text_block>&)> convert;
};

/// What a reader adds to the pipeline. The pipeline owns the stage, which may outlive the reader.
template <flow_product Product>
class stage {
public:
    virtual ~stage() = default;

    /// Called for the first input alone, and after that for the other inputs in parallel.
    virtual task<input_work<Product>> plan(feed& text, input_place place) = 0;
};

/// A product, and how far the read had come when it was made.
template <flow_product Product>
struct delivery {
    std::optional<Product> product;
    input_place place;
    progress done; ///< Within the product's own input.
    delivery_place where;
};

} // namespace millrace::detail
