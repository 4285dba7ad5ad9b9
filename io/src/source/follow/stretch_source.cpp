#include "source/follow/stretch_source.hpp"

#include "codec/signatures.hpp"
#include "source/states.hpp"

namespace millrace::detail {
namespace {

class stretch_input final : public input {
public:
    explicit stretch_input(std::shared_ptr<const stretch_bytes> bytes) : bytes_{std::move(bytes)} {
        call(bytes_->name);
        size = stored_size = bytes_->size;
        stretch = bytes_->terms;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        co_await fill(offset, into);
        std::string guard(bytes_->guard.size(), '\0');
        co_await fill(bytes_->size - guard.size(), std::as_writable_bytes(std::span{guard}));
        if (guard != bytes_->guard) refuse_truncation();
        if (offset == 0 && starts_zip_archive({reinterpret_cast<const char*>(into.data()), into.size()}))
            refuse_content(path, "the input is a zip archive, which cannot be followed");
        co_return into.size();
    }

private:
    task<void> fill(std::uint64_t offset, std::span<std::byte> into) const {
        for (offset += bytes_->hole_bytes; !into.empty();) {
            const std::size_t count =
                co_await io_operation{io_kind::read_at, bytes_->file.get(), into.data(), into.size(), offset};
            if (count == 0) refuse_truncation();
            offset += count;
            into = into.subspan(count);
        }
    }

    [[noreturn]] void refuse_truncation() const {
        throw io_error{std::make_error_code(std::errc::invalid_seek), path_from_utf8(path),
                       "the file was truncated while it was being read"};
    }

    std::shared_ptr<const stretch_bytes> bytes_;
};

class stretch_state final : public source_state {
public:
    explicit stretch_state(stretch_bytes bytes) : bytes_{std::make_shared<const stretch_bytes>(std::move(bytes))} {
        name = bytes_->name;
    }

    task<std::unique_ptr<input>> open(inflate_limits /*limits*/) override {
        co_return std::make_unique<stretch_input>(bytes_);
    }

private:
    std::shared_ptr<const stretch_bytes> bytes_;
};

} // namespace

source make_stretch_source(stretch_bytes bytes) { return source_access::make<stretch_state>(std::move(bytes)); }

} // namespace millrace::detail
