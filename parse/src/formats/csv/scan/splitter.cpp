#include "formats/csv/scan/splitter.hpp"

namespace millrace::detail {
namespace {

class csv_splitter final : public splitter {
public:
    csv_splitter(text_rules rules, text_origin origin) : rules_{std::move(rules)}, stitcher_{rules_, origin} {}

    [[nodiscard]] std::unique_ptr<text_block> scan(chunk piece) const override {
        auto made = std::make_unique<csv_block>(rules_);
        made->scanned.text = indexed_text{std::move(piece.text)};
        static_cast<text_end&>(made->scanned) = std::move(piece);
        stitcher_.scan_from_guess(made->scanned);
        return made;
    }

    bool stitch(text_block& scanned) override {
        auto& own = static_cast<csv_block&>(scanned);
        own.records = stitcher_.stitch(std::move(own.scanned));
        own.failure = own.records.failure;
        own.text_bytes = own.records.text.size();
        if (own.text_bytes != 0) own.text = own.records.text.view();
        own.end.at = own.records.end();
        return !stitcher_.ended();
    }

private:
    text_rules rules_;
    stitcher stitcher_;
};

} // namespace

csv_block& verified(text_block& stitched) {
    auto& own = static_cast<csv_block&>(stitched);
    if (!std::exchange(own.is_verified, true)) own.records.verify(own.rules);
    own.failure = own.records.failure;
    return own;
}

std::unique_ptr<splitter> make_splitter(text_rules rules, text_origin origin) {
    return std::make_unique<csv_splitter>(std::move(rules), origin);
}

} // namespace millrace::detail
