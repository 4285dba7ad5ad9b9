#include "codec/inflate.hpp"
#include "codec/peeked_input.hpp"
#include "codec/signatures.hpp"
#include "source/listing.hpp"
#include "source/states.hpp"
#include "source/zip_source.hpp"

#include <millrace/detail/printable.hpp>

namespace millrace::detail {
namespace {

/// Returns null for a folder, and for a path into an archive. Opening first, and checking the type only on failure,
/// saves a system call for an ordinary file.
task<std::unique_ptr<input>> open_unless_folder(const source& from, inflate_limits limits) {
    try {
        co_return co_await source_access::state(from).open(limits);
    } catch (const io_error& failure) {
        if (source_access::as<file_state>(from) == nullptr) throw;
        if (failure.code() != std::errc::is_a_directory && !leads_into_archive(source_name(from))) throw;
    }
    co_return nullptr;
}

/// `outer` is the compression that the bytes have come out of, if any.
task<void> refuse_unless_text(const peeked_input& bytes, const codec_format* outer) {
    refuse_binary_kind(bytes.start(), bytes.path);
    if (starts_zip_archive(bytes.start())) {
        refuse_content(bytes.path, "the input is a zip archive, whose list of files is at its end, so it cannot be "
                                   "read from a stream or from another archive; save it as a file first");
    }
    if (const codec_format* const inner = compressed_format(bytes.start()); inner != nullptr && outer != nullptr) {
        refuse_content(bytes.path, std::string{"the input is compressed twice, with "} + inner->name + " and then " +
                                       outer->name + "; inflate it once first");
    }
    co_return;
}

task<std::unique_ptr<input>> text_of(std::unique_ptr<peeked_input> bytes, inflate_limits limits) {
    const codec_format* const format = compressed_format(bytes->start());
    if (format != nullptr) {
        std::unique_ptr<input> inflating = inflated(std::move(bytes), *format, limits);
        bytes = co_await peeked_input::peek(std::move(inflating));
    }
    co_await close_on_failure(*bytes, refuse_unless_text(*bytes, format));
    co_return peeked_input::unwrap(std::move(bytes));
}

} // namespace

task<opened_source> open_source(source from, inflate_limits limits) {
    opened_source opened;
    if (auto* const list = source_access::as<list_state>(from)) {
        opened.members = co_await list->members(limits);
        co_return opened;
    }
    from = pinned_source(std::move(from), pin::version); // The members of an archive open it again.
    auto stored = co_await open_unless_folder(from, limits);
    if (!stored) {
        source folder = source::joined({from});
        co_return co_await open_source(std::move(folder), limits);
    }
    auto bytes = co_await peeked_input::peek(std::move(stored));
    if (bytes->size && starts_zip_archive(bytes->start())) {
        opened.members = co_await close_on_failure(*bytes, zip_members(from, *bytes, {}, limits));
        co_await bytes->close();
    } else {
        opened.bytes = co_await text_of(std::move(bytes), limits);
        opened.bytes->found_path = found_path(from);
    }
    co_return opened;
}

task<std::unique_ptr<input>> open_input(source from, inflate_limits limits) {
    opened_source opened = co_await open_source(from, limits);
    if (opened.bytes) co_return std::move(opened.bytes);
    if (opened.members.size() != 1) {
        throw usage_error{
            printable(source_name(from)) + " stands for " + std::to_string(opened.members.size()) +
            " files, where only one can be read; in a list, a zip archive needs a name that ends in .zip"};
    }
    co_return co_await open_input(opened.members.front(), limits);
}

source named_source(source fresh, std::string name) {
    if (source_access::as<file_state>(fresh) != nullptr) throw usage_error{"a file goes by its path"};
    source_access::state(fresh).name = std::move(name);
    return fresh;
}

const std::string& source_name(const source& from) { return source_access::state(from).name; }

std::string_view found_path(const source& from) {
    const source_state& state = source_access::state(from);
    return std::string_view{state.name}.substr(std::min(state.found_from, state.name.size()));
}

bool calls_user_code(const source& from) { return source_access::state(from).calls_user_code; }

bool is_distant(const source& from) { return source_access::as<ranged_state>(from) != nullptr; }

} // namespace millrace::detail
