#include "flow/read/inputs.hpp"

#include <millrace/io/source.hpp>

namespace millrace::detail {
namespace {

class source_inputs final : public inputs {
public:
    explicit source_inputs(source from) noexcept : from_{std::move(from)} {}

    task<std::unique_ptr<input>> open(std::size_t index, budget& shares) override {
        if (index == 0) {
            opened_source opened = co_await open_source(from_, shares.input_limits());
            if (opened.bytes) co_return std::move(opened.bytes);
            members_ = std::move(opened.members);
            if (count() > 1) shares.expect_many(is_distant(members_.front()));
        }
        co_return co_await open_input(members_[index], shares.input_limits());
    }

    [[nodiscard]] std::size_t count() const noexcept override { return std::max<std::size_t>(members_.size(), 1); }

private:
    source from_;
    std::vector<source> members_;
};

} // namespace

std::unique_ptr<inputs> inputs_of(source from) { return std::make_unique<source_inputs>(std::move(from)); }

} // namespace millrace::detail
