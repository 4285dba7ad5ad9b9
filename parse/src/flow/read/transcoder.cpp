#include "flow/read/transcoder.hpp"

namespace millrace::detail {

transcoder::transcoder(const std::string& encoding_name, std::size_t max_record_bytes, const reporter& report)
    : encoding_{encoding_name}, max_record_bytes_{std::min(max_record_bytes, largest_record_bytes)}, report_{report} {
    // A decoder is made even for an encoding that is decoded in parallel, because that checks the name and keeps the
    // encoding's tables loaded.
    if (!encoding_.is_utf8()) serial_decoder_ = std::make_unique<decoder>(encoding_.name());
}

void transcoder::take_in_order(stored_chunk& piece) {
    if (encoding_.is_utf8()) return;
    if (encoding_.can_be_cut()) return cut_between_characters(piece);
    carry(piece, piece.text.size());
    std::string_view bytes = carry_;
    decode_with(*serial_decoder_, piece, bytes);
    carry_.erase(0, carry_.size() - bytes.size());
}

void transcoder::carry(stored_chunk& piece, std::size_t last_bytes) {
    carry_ += piece.text.view().substr(piece.text.size() - last_bytes);
    piece.text.drop_back(last_bytes);
}

// Most chunks follow a chunk that ended between characters. Such chunks are cut in place, without a copy.
void transcoder::cut_between_characters(stored_chunk& piece) {
    const std::size_t carried = carry_.size();
    if (carried != 0) carry(piece, piece.text.size());
    const std::string_view bytes = carried != 0 ? std::string_view{carry_} : piece.text.view();
    std::size_t cut = encoding_.resolve_byte_order(bytes) ? encoding_.last_cut(bytes, carried) : 0;
    // No encoding that is cut takes more than twice the bytes of UTF-8 here. So this much without a
    // line end is past the record limit, which stops the read before the bad cut is reached.
    if (piece.last || bytes.size() / 4 > max_record_bytes_ + 4) cut = bytes.size();
    piece.encoded = cut != 0;
    if (carried == 0) return carry(piece, bytes.size() - cut);
    piece.text.append(bytes.substr(0, cut));
    carry_.erase(0, cut);
}

void transcoder::decode_with(decoder& codec, chunk& piece, std::string_view& bytes) const {
    const bool valid = codec.decode(bytes, piece.text);
    const bool must_be_whole = piece.last || encoding_.can_be_cut();
    if (!valid || must_be_whole) codec.flush(piece.text);
    if (valid && (bytes.empty() || !must_be_whole)) return;
    // Invalid and truncated characters share one message, since which of the two the decoder sees depends on where the
    // chunks are cut.
    piece.undecodable = concat("the byte ", printable(bytes.substr(0, 1)), " starts no valid, whole character of ",
                               printable(encoding_.name()), "; check ", report_.option("encoding"));
    piece.last = true;
}

void transcoder::decode(stored_chunk& piece) const {
    if (!piece.encoded) return;
    const std::size_t likely_bytes = piece.text.size() * 3 / 2 + 32;
    const text_buffer stored = std::exchange(piece.text, text_buffer{piece.text.begin(), likely_bytes});
    decoder codec{encoding_.name()};
    std::string_view bytes = stored.view();
    decode_with(codec, piece, bytes);
}

} // namespace millrace::detail
