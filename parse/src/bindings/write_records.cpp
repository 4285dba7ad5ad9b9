#include "flow/write/write_flow.hpp"
#include "formats/encoder_values.hpp"

#include <millrace/parse/write/write_records.hpp>

namespace millrace::detail {
namespace {

class record_pieces final : public piece_source {
public:
    explicit record_pieces(async_generator<record_block>& blocks) noexcept : blocks_{blocks} {}

    async_generator<write_piece> pieces(piece_sink& /*to*/) override {
        while (const std::optional<record_block> block = co_await blocks_.next()) co_yield piece_of(*block);
    }

private:
    static write_piece piece_of(const record_block& records) {
        constexpr std::size_t usual_bytes = std::size_t{1} << 18U;
        return {usual_bytes, [records](encoded_text& out) { encode_as_json_arrays(records, out.text); }};
    }

    async_generator<record_block>& blocks_;
};

} // namespace
} // namespace millrace::detail

namespace millrace {

task<void> write_records(sink to, async_generator<record_block> blocks) {
    write_options options;
    options.sync = false;
    detail::record_pieces pieces{blocks};
    co_await detail::write_and_close(detail::write_pieces(std::move(to), options, pieces), blocks);
}

} // namespace millrace
