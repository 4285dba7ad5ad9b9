#include "flow/write/write_flow.hpp"
#include "formats/encoder_values.hpp"

#include <millrace/parse/detail/write_records.hpp>

namespace millrace::detail {
namespace {

class record_pieces final : public piece_source {
public:
    record_pieces(async_generator<record_block>& blocks, bool is_utf8) noexcept : blocks_{blocks}, is_utf8_{is_utf8} {}

    async_generator<write_piece> pieces(const output& /*to*/) override {
        while (const std::optional<record_block> block = co_await blocks_.next()) co_yield piece_of(*block);
    }

private:
    [[nodiscard]] write_piece piece_of(const record_block& records) const {
        constexpr std::size_t usual_bytes = std::size_t{1} << 18U;
        return {usual_bytes, [records, is_utf8 = is_utf8_](encoded_text& out) {
                    encode_as_json_arrays(records, is_utf8, out.text);
                }};
    }

    async_generator<record_block>& blocks_;
    bool is_utf8_;
};

} // namespace

task<void> write_records(sink to, async_generator<record_block> blocks, bool is_utf8) {
    write_options options;
    options.sync = false;
    record_pieces pieces{blocks, is_utf8};
    co_await write_and_close(write_pieces(std::move(to), options, pieces), blocks);
}

} // namespace millrace::detail
