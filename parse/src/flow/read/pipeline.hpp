#pragma once

#include "flow/read/inputs.hpp"
#include "flow/read/meter.hpp"
#include "flow/read/relay.hpp"
#include "flow/read/stage.hpp"
#include "flow/resume/place_tracker.hpp"

#include <millrace/runtime/this_task.hpp>

#include <deque>

namespace millrace::detail {

/// Reads the inputs of one source with one set of lanes. A lane takes a chunk through every step, so that
/// its bytes stay in one worker's cache:
///
///     open -> plan -> claim -> read -> decode -> scan from a guess -> stitch -> convert -> deliver
///     once an input   in order                                        in order             in order
///
/// No lane waits for its turn to stitch. A lane that is early leaves its chunk behind, and the lane that fills the gap
/// stitches that chunk too and queues it for the next free lane. A lane takes the lock once for each chunk, to hand in
/// a result and claim the next chunk.
///
/// F1: the earliest input that has chunks left can always claim one, since later inputs get only half of the window.
/// F2: after a failure, nothing more is claimed of that input or of a later one.
template <flow_product Product>
class pipeline final : public ordered_window<delivery<Product>> {
    using window = ordered_window<delivery<Product>>;
    using ticket = typename window::ticket;

public:
    pipeline(std::unique_ptr<inputs> from, const read_options& options, std::unique_ptr<stage<Product>> steps,
             scheduler& owner, std::shared_ptr<flow_meter> meter)
        : window{{}, std::make_shared<memory_account>(owner)}, options_{without_callbacks(options)}, owner_{owner},
          meter_{std::move(meter)}, budget_{options_, worker_count(owner), this->account()}, inputs_{std::move(from)},
          stage_{std::move(steps)} {}

    [[nodiscard]] const earlier_marks& resumed() const noexcept { return resumed_; }
    /// The consumer may call this once the first product has arrived.
    [[nodiscard]] const budget& limits() const noexcept { return budget_; }

    /// Starts the first lane, which starts as many others as the inputs can use.
    void start() { this->launch(owner_, run_lane()); }

    /// Once stop() returns, the lanes touch no borrowed input.
    void stop() noexcept override {
        window::stop();
        const auto lock = this->lock();
        for (const input_state& each : open_) {
            if (each.bytes != nullptr) each.bytes->abandon();
        }
    }

    /// After close(), returns the task that closes an input which the lanes left open, or nothing if no such input is
    /// left.
    std::optional<task<void>> take_closing() noexcept {
        stitched_.clear();
        for (; !open_.empty(); open_.pop_front()) {
            if (auto waiting = open_.front().text ? open_.front().text->take_closing() : std::nullopt) return waiting;
        }
        stage_.reset();
        inputs_.reset();
        return std::nullopt;
    }

private:
    struct chunk_job;

    struct input_state {
        input_place place;
        ticket opening_slot;
        ticket end_slot;
        input* bytes = nullptr; ///< Under the lock, for stop().
        std::optional<feed> text;
        input_work<Product> work;
        std::shared_ptr<splitter> records;
        std::size_t growth = 0;
        std::unique_ptr<met_file> met;
        bool stitching = true; ///< The lane whose turn it is owns this and `places`.
        place_tracker places;

        // The following members are guarded by the lock.
        bool planned = false;
        bool has_more = true;
        std::size_t unfinished = 1; ///< Counts the planning and the unfinished chunks.
        std::shared_ptr<relay<chunk_job>> last_relay;
    };
    using input_list = std::list<input_state>;

    struct chunk_job {
        typename input_list::iterator of;
        ticket slot;
        feed::claim what;
        std::shared_ptr<relay<chunk_job>> before;
        std::shared_ptr<relay<chunk_job>> after;
        std::shared_ptr<text_block> block;
        std::uint64_t stored_bytes_done = 0;
        place_tracker::chunk_facts piece;
        text_place reached;
    };

    /// What a lane has made of an input's opening or of a chunk.
    struct outcome {
        typename input_list::iterator of;
        ticket slot;
        delivery<Product> made;
        std::exception_ptr failure;
        bool last = false;
    };

    struct lane {
        explicit lane(flow_meter* meter) noexcept : watch{meter} {}

        std::optional<typename input_list::iterator> to_open;
        std::unique_ptr<chunk_job> job;
        std::optional<outcome> done;
        input_list finished; ///< To be closed outside the lock.
        stopwatch watch;
    };

    // These run under the lock, and are defined in pipeline_claims.hpp.
    void hand_in(lane& own) noexcept;
    bool find_work(lane& own);
    std::unique_ptr<chunk_job> claim_chunk(typename input_list::iterator of);
    typename input_list::iterator claim_input();

    // These are defined in pipeline_lane.hpp.
    task<void> run_lane();
    task<void> open(lane& own);
    task<void> plan(input_state& next, stopwatch& watch);
    task<void> read_and_stitch(lane& own);
    task<void> convert(lane& own);
    void end_if_it_stalls(const feed& text);

    const read_options options_;
    const earlier_marks resumed_{options_.resume};
    scheduler& owner_;
    std::shared_ptr<flow_meter> meter_;
    budget budget_; ///< Changes only while the first input is opened.
    std::unique_ptr<inputs> inputs_;
    std::unique_ptr<stage<Product>> stage_;

    // The following members are guarded by the lock.
    input_list open_;
    std::deque<std::unique_ptr<chunk_job>> stitched_;
    std::size_t opened_inputs_ = 0;
    std::size_t wanted_inputs_ = 1;
};

} // namespace millrace::detail

#include "flow/read/pipeline_claims.hpp"
#include "flow/read/pipeline_lane.hpp"
