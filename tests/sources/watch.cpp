#include "runtime/waits.hpp"
#include "sources/folder.hpp"

namespace {

struct joined_lines {
    void parse_lines(const mr::line_block& lines) {
        for (const mr::slice line : lines) text += line.view();
    }
    std::string text;
};

struct watched_folder {
    mr::lease<joined_lines> load(std::string_view name) {
        auto lease = files.acquire(files.add(folder.at(name)));
        context.block_on(files.wait_all());
        return lease;
    }

    static bool comes_to(const mr::lease<joined_lines>& lease, std::string_view text) {
        return test::eventually([&] {
            std::shared_ptr<const joined_lines> now;
            test::message_of<mr::io_error>([&] { now = lease.get(); });
            return now && now->text == text;
        });
    }

    test::source_folder folder;
    mr::context context{{.threads = 2}};
    mr::loader<joined_lines> files{context};
};

} // namespace

TEST_CASE("a watched file is reloaded however it is saved, and no other is") {
    watched_folder world;
    world.folder.write("a.ini", "first");
    world.folder.write("b.ini", "same");
    const auto lease = world.load("a.ini");
    const auto other = world.load("b.ini");
    world.folder.write("a.ini", "before the watch");
    world.files.watch();
    CHECK(world.comes_to(lease, "before the watch"));

    for (const char* text : {"renamed over", "and over again"}) {
        std::filesystem::rename(world.folder.write("a.ini.new", text), world.folder.at("a.ini"));
        CHECK(world.comes_to(lease, text));
    }
    std::filesystem::rename(world.folder.at("a.ini"), world.folder.at("a.ini~"));
    world.folder.write("a.ini", "after a backup");
    CHECK(world.comes_to(lease, "after a backup"));
    world.folder.write("a.ini", "in place");
    CHECK(world.comes_to(lease, "in place"));
    const auto modified = last_write_time(world.folder.at("a.ini"));
    last_write_time(world.folder.write("a.ini", "in peace"), modified);
    CHECK(world.comes_to(lease, "in peace"));
    CHECK(world.files.status(world.files.add(world.folder.at("b.ini"))).version == 1);
}

TEST_CASE("a file that is added later, or whose folder does not exist yet, is watched too") {
    watched_folder world;
    world.files.watch();
    const auto lease = world.load("not/yet/a.ini");
    CHECK_THROWS_AS(lease.get(), mr::io_error);
    world.folder.write("not/yet/a.ini", "here");
    CHECK(world.comes_to(lease, "here"));
}

#ifndef _WIN32
TEST_CASE("a watched file is reloaded when a link on the way to it is swapped") {
    watched_folder world;
    world.folder.write("v1/a.ini", "one");
    world.folder.write("v2/a.ini", "two");
    std::filesystem::create_directory_symlink("v1", world.folder.at("data"));
    world.files.watch();
    const auto lease = world.load("data/a.ini");
    world.folder.write("v1/a.ini", "now watched");
    CHECK(world.comes_to(lease, "now watched"));
    std::filesystem::create_directory_symlink("v2", world.folder.at("next"));
    std::filesystem::rename(world.folder.at("next"), world.folder.at("data"));
    CHECK(world.comes_to(lease, "two"));
}
#endif
