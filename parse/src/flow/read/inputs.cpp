#include "flow/read/inputs.hpp"

namespace millrace::detail {
namespace {

class source_inputs final : public inputs {
public:
    explicit source_inputs(std::shared_ptr<source_files> files) noexcept : files_{std::move(files)} {}

    task<std::unique_ptr<input>> open(std::size_t index, budget& shares) override {
        std::vector<source>& members = files_->members;
        if (members.empty()) {
            opened_source opened = co_await open_source(files_->whole, shares.input_limits());
            if (opened.bytes) co_return std::move(opened.bytes);
            members = std::move(opened.members);
        }
        if (index == 0 && count() > 1) shares.expect_many(is_distant(members.front()));
        members[index] = pinned_source(members[index], pin::version);
        std::unique_ptr<input> member = co_await open_input(members[index], shares.input_limits());
        member->is_listed = true;
        co_return member;
    }

    [[nodiscard]] std::size_t count() const noexcept override {
        return std::max<std::size_t>(files_->members.size(), 1);
    }

private:
    std::shared_ptr<source_files> files_;
};

} // namespace

std::unique_ptr<inputs> inputs_of(std::shared_ptr<source_files> files) {
    return std::make_unique<source_inputs>(std::move(files));
}

} // namespace millrace::detail
