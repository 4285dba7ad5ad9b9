#include "source/wildcard.hpp"
#include "sources/folder.hpp"

namespace {

using listed_names = std::vector<std::string>;

/// The members of a source, without the folder in front.
listed_names names_in(const test::source_folder& folder, const mr::source& from) {
    listed_names names;
    for (const mr::source& each : test::context().block_on(mr::detail::open_source(from, test::roomy_limits)).members)
        names.push_back(mr::detail::source_name(each).substr(folder.path.u8string().size() + 1));
    return names;
}

} // namespace

TEST_CASE("wildcards fit names as a shell's do") {
    using mr::detail::fits_wildcards;
    for (const char* pattern : {"*", "día-1?.csv", "d?a*", "*[0-9].csv", "[!x]*", "d[à-ÿ]a*v", "*1*2*", "[]d]*"})
        CHECK(fits_wildcards("día-12.csv", pattern));
    for (const char* pattern : {"", "d??a*", "*.cs", "[^d]*", "*[3-9].csv", "día-12.csv?", "[d*", "D*"})
        CHECK_FALSE(fits_wildcards("día-12.csv", pattern));
    CHECK(fits_wildcards("a[1*", "a[[]1[*]"));
    CHECK(fits_wildcards("a[1", "a[1"));
    CHECK_FALSE(fits_wildcards(std::string(200, 'a'), test::repeat("*a", 50) + "b"));
}

TEST_CASE("a glob gives each file once, in natural order") {
    const test::source_folder folder;
    for (const char* name : {"d10.csv", "d2.csv", "d1.txt", ".d3.csv", "y9/m/a.csv", "y10/b.csv", "y10/_SUCCESS"})
        folder.write(name);
    const auto matches = [&](const char* pattern) { return names_in(folder, mr::source::glob(folder.at(pattern))); };
    CHECK(matches("*.csv") == listed_names{"d2.csv", "d10.csv"});
    CHECK(matches(".*.csv") == listed_names{".d3.csv"});
    CHECK(matches("*/*.csv") == listed_names{"y10/b.csv"});
    CHECK(matches("**/*.csv") == listed_names{"d2.csv", "d10.csv", "y9/m/a.csv", "y10/b.csv"});
    CHECK(matches("y*") == listed_names{"y9/m/a.csv", "y10/b.csv"});
    CHECK(matches("y*/") == listed_names{"y9/m/a.csv", "y10/b.csv"});
    CHECK(matches("y9/**/*") == listed_names{"y9/m/a.csv"});
    CHECK(matches("**") == listed_names{"d1.txt", "d2.csv", "d10.csv", "y9/m/a.csv", "y10/b.csv"});
    CHECK(test::mentions(test::message_of<mr::io_error>([&] { matches("*.tsv"); }), "*.tsv: no file matches"));
    CHECK(test::mentions(test::message_of<mr::io_error>([&] { matches("none/*"); }), "no file matches"));
    folder.write("report[1].csv");
    CHECK(matches("report[1].csv") == listed_names{"report[1].csv"});
}

TEST_CASE("a folder and a wildcard leave out documents and checksums, unless the pattern asks for those") {
    const test::source_folder folder;
    for (const char* name :
         {"README", "readme.txt", "LICENSE.txt", "notes.MD", "a.csv.md5", "a.txt", "changelog/b.csv", "license.csv"})
        folder.write(name);
    const auto matches = [&](const char* pattern) { return names_in(folder, mr::source::glob(folder.at(pattern))); };
    CHECK(names_in(folder, folder.path) == listed_names{"a.txt", "changelog/b.csv", "license.csv"});
    CHECK(matches("*.txt") == listed_names{"a.txt"});
    CHECK(matches("*.md5") == listed_names{"a.csv.md5"});
}

TEST_CASE("a list keeps its order, and a folder stands for its files") {
    const test::source_folder folder;
    CHECK(test::mentions(test::table_of(folder.path).error, "is a directory with no files"));
    for (const char* name : {"z.csv", "in/10.csv", "in/9.csv", "in/.9.csv.crc"}) folder.write(name, name);
    CHECK(names_in(folder, folder.at("in")) == listed_names{"in/9.csv", "in/10.csv"});
    const mr::source list = mr::source::files({folder.at("z.csv"), folder.at("in"), folder.at("z.csv")});
    CHECK(names_in(folder, list) == listed_names{"z.csv", "in/9.csv", "in/10.csv", "z.csv"});
    CHECK(names_in(folder, mr::source::joined({mr::source::glob(folder.at("*/1*")), list})).size() == 5);
    CHECK(test::content_of(mr::source::glob(folder.at("z*"))) == "z.csv");
    CHECK_THROWS_AS(test::content_of(list), mr::usage_error);
    CHECK_THROWS_AS(test::content_of(mr::source::files({})), mr::usage_error);
}

#ifndef _WIN32
TEST_CASE("a walk follows links to files, goes in no circle, and keeps a broken link") {
    const test::source_folder folder;
    folder.write("a.csv");
    std::filesystem::create_symlink("a.csv", folder.at("b.csv"));
    std::filesystem::create_symlink("gone.csv", folder.at("c.csv"));
    std::filesystem::create_directory_symlink(".", folder.at("circle"));
    CHECK(names_in(folder, folder.path) == listed_names{"a.csv", "b.csv", "c.csv"});
    CHECK(names_in(folder, mr::source::glob(folder.at("**/a.csv"))) == listed_names{"a.csv"});
    CHECK(names_in(folder, mr::source::glob(folder.at("*/a.csv"))) == listed_names{"circle/a.csv"});
}

TEST_CASE("a path is valid UTF-8 in a column, and harmless in a message") {
    const test::source_folder folder;
    folder.write("caf\xE9\n.csv");
    const auto opened = test::context().block_on(mr::detail::open_input(folder.path, test::roomy_limits));
    CHECK(opened->path.ends_with("/caf\\xE9\n.csv"));
    CHECK(opened->name.ends_with("/caf\\xE9\\n.csv"));
}
#endif
