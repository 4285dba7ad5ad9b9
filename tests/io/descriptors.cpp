#include "native.hpp"
#include "support/backends.hpp"

#include <millrace/io/descriptor.hpp>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

using mr::detail::open_mode;
using test::mentions;

namespace {

mr::task<void> write_in_mode(std::filesystem::path path, open_mode mode, std::string text) {
    mr::detail::file_facts facts;
    auto handle = co_await mr::detail::open_handle(std::move(path), mode, facts);
    co_await mr::detail::write_next(*handle, test::bytes_of(text));
    co_await mr::detail::sync_handle(*handle);
    co_await mr::detail::close_handle(std::move(handle));
}

} // namespace

TEST_CASE("files are made, listed, inspected, renamed and removed") {
    ON_EACH_BACKEND();
    const test::temporary_file scratch{""};
    const std::filesystem::path& folder = scratch.path;
    REQUIRE(context->block_on(mr::file::remove(folder)));
    REQUIRE(std::filesystem::create_directory(folder));
    context->block_on(write_in_mode(folder / "b", open_mode::create_new, "one"));
    context->block_on(write_in_mode(folder / "b", open_mode::append, "two"));
    context->block_on(write_in_mode(folder / "a", open_mode::append, "x"));
    CHECK_THROWS_AS(context->block_on(write_in_mode(folder / "b", open_mode::create_new, "")), mr::io_error);
    CHECK(context->block_on(mr::file::list(folder)) == std::vector{folder / "a", folder / "b"});

    const mr::file_info before = context->block_on(mr::file::status(folder / "b"));
    CHECK((before.type == std::filesystem::file_type::regular && before.size == 6));
    CHECK(std::chrono::abs(std::chrono::system_clock::now() - before.modified) < 1h);
    CHECK(context->block_on(mr::file::status(folder / "a")).inode != before.inode);
    CHECK(context->block_on(mr::file::status(folder)).type == std::filesystem::file_type::directory);

    context->block_on(mr::file::rename(folder / "b", folder / "a"));
    context->block_on(mr::detail::sync_folder(folder));
    CHECK(context->block_on(mr::file::status(folder / "a")) == before);
    CHECK(context->block_on(mr::read_file(folder / "a")) == "onetwo");
    CHECK_FALSE(context->block_on(mr::file::status(folder / "b")).exists());

    const auto refusal = [&](auto work) {
        return test::message_of<mr::io_error>([&] { context->block_on(std::move(work)); });
    };
    CHECK(mentions(refusal(mr::file::rename(folder / "b", folder / "c")), "b: cannot rename to"));
    CHECK(mentions(refusal(mr::file::list(folder / "b")), "b: cannot list"));
    CHECK(mentions(refusal(mr::file::remove(folder)), "cannot remove"));
    CHECK(mentions(refusal(mr::file::remove((folder / "a").string() + '\0' + "x")), "NUL"));
    CHECK(context->block_on(mr::file::remove(folder / "a")));
    CHECK_FALSE(context->block_on(mr::file::remove(folder / "a")));
}

#ifndef _WIN32
TEST_CASE("waiting for another library's descriptor takes nothing and changes nothing") {
    ON_EACH_BACKEND();
    test::pipe ends;
    const std::size_t descriptors = test::open_descriptors();
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(2ms, mr::wait_readable(ends.reader))), mr::timed_out);
    const auto both = context->spawn(mr::when_all(mr::wait_readable(ends.reader), mr::wait_readable(ends.reader)));
    context->block_on(mr::wait_writable(ends.writer));
    ends.write("x");
    context->block_on(both);
    context->block_on(mr::wait_readable(ends.reader));
    CHECK((fcntl(ends.reader, F_GETFL) & O_NONBLOCK) == 0);
    CHECK(test::open_descriptors() == descriptors);
    char byte = 0;
    CHECK(read(ends.reader, &byte, 1) == 1);
    ends.close_writer();
    context->block_on(mr::wait_readable(ends.reader));
    CHECK_THROWS_AS(context->block_on(mr::wait_readable(-1)), mr::io_error);
}

TEST_CASE("a write to a pipe arrives whole, can be cancelled, and never raises SIGPIPE") {
    ON_EACH_BACKEND();
    test::pipe ends;
    const auto handle = mr::detail::make_handle("pipe");
    mr::detail::native::duplicate(ends.writer, *handle);
    std::string text = test::random{4}.digits(300'000);
    const auto write = [&] { return mr::detail::write_next(*handle, test::bytes_of(text)); };
    const auto writing = context->spawn(write());
    std::string received(text.size(), ' ');
    for (std::size_t done = 0; done < text.size();) done += read(ends.reader, &received[done], text.size() - done);
    context->block_on(writing);
    context->block_on(mr::detail::sync_handle(*handle));
    CHECK((received == text));
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(5ms, write())), mr::timed_out);
    close(std::exchange(ends.reader, -1));
    CHECK(mentions(test::message_of<mr::io_error>([&] { context->block_on(write()); }), "pipe: cannot write"));
}
#endif
