#include "sources/folder.hpp"

namespace {

mr::batch numbered_rows(std::int64_t first, std::int64_t count, const char* columns = "n:int64") {
    mr::batch_builder rows{mr::schema::from_string(columns)};
    for (std::int64_t each = first; each < first + count; ++each) rows.add_row(each);
    return rows.finish();
}

/// A stored position, as version 1 has it: the third line of a log that has been rotated.
constexpr std::string_view stored_position =
    "millrace-position 1 =/var/log/my%20app.log =/var/log/my%20app.log.1 2049 131090 8 8 1288641821113757960 8 3 0 0 7 "
    "8973499004328618821 0 0 0 0 2063018150487487688";

struct segment_place {
    explicit segment_place(mr::segment_options how = {}) : options{std::move(how)} {}

    [[nodiscard]] mr::segment_writer open() const { return run(mr::segment_writer::open(folder.path, options)); }

    template <class T>
    static T run(mr::task<T> work) {
        return test::context().block_on(std::move(work));
    }

    /// The names and texts of the visible files.
    [[nodiscard]] std::map<std::string, std::string> visible() const {
        std::map<std::string, std::string> parts;
        for (const auto& [name, bytes] : all()) {
            if (!name.starts_with('.')) parts[name] = test::content_of(test::text(bytes));
        }
        return parts;
    }

    [[nodiscard]] std::map<std::string, std::string> all() const {
        std::map<std::string, std::string> files;
        for (const auto& each : std::filesystem::directory_iterator{folder.path})
            files[each.path().filename().string()] = folder.read(each.path().filename().string());
        return files;
    }

    test::source_folder folder;
    mr::segment_options options;
};

using segment_texts = std::map<std::string, std::string>;

} // namespace

TEST_CASE("a stored position reads back, and any damage to it is refused") {
    const mr::position stored = mr::position::from_string(stored_position);
    CHECK(stored.to_string() == stored_position);
    CHECK(stored != mr::position{});
    CHECK(mr::position::from_string(mr::position{}.to_string()).is_start());
    for (std::size_t at = 1; at < stored_position.size(); ++at) {
        std::string changed{stored_position};
        changed[at] = changed[at] == '7' ? '8' : '7';
        CHECK_THROWS_AS(mr::position::from_string(changed), mr::usage_error);
        CHECK_THROWS_AS(mr::position::from_string(stored_position.substr(0, at)), mr::usage_error);
    }
    CHECK(test::fails_with("later release", [] { mr::position::from_string("millrace-position 2 anything"); }));
}

TEST_CASE("a segment is hidden until it is rolled, and what was not committed never appears") {
    mr::segment_options options;
    std::string extension = ".jsonl";
#ifdef MILLRACE_HAS_GZIP
    options.compression = GENERATE(mr::compression::none, mr::compression::gzip);
    if (options.compression == mr::compression::gzip) extension += ".gz";
#endif
    const segment_place place{options};
    const bool crashes = GENERATE(false, true);
    {
        mr::segment_writer out = place.open();
        CHECK(out.position().is_start());
        place.run(out.write(numbered_rows(1, 2)));
        place.run(out.commit(mr::position::from_string(stored_position)));
        place.run(out.write(numbered_rows(3, 50'000)));
        place.run(out.write(numbered_rows(0, 1, "other:int32")));
        CHECK(place.visible().empty());
        if (!crashes) place.run(out.close());
    }
    mr::segment_writer again = place.open();
    CHECK(again.position().to_string() == stored_position);
    place.run(again.write(numbered_rows(3, 1)));
    place.run(again.commit({}));
    place.run(again.close());
    CHECK(place.visible() == segment_texts{{"part-00000001" + extension, "{\"n\":1}\n{\"n\":2}\n"},
                                           {"part-00000002" + extension, "{\"n\":3}\n"}});
    CHECK(place.folder.entry_count() == 4);
    CHECK_THROWS_AS(place.run(again.write(numbered_rows(1, 1))), mr::usage_error);
}

TEST_CASE("a new schema or a full segment rolls it at the next commit, and each has its header") {
    mr::segment_options options;
    options.format = mr::format::csv;
    options.segment_bytes = 2000;
    options.sync = false;
    const segment_place place{options};
    mr::segment_writer out = place.open();
    place.run(out.write(numbered_rows(1, 1, "first:int32")));
    place.run(out.write(numbered_rows(0, 3000)));
    CHECK(place.visible().empty());
    place.run(out.commit({}));
    CHECK(place.visible().size() >= 5);
    place.run(out.close());

    segment_texts parts = place.visible();
    CHECK(parts.extract("part-00000001.csv").mapped() == "first\n1\n");
    std::string rows;
    std::string expected;
    for (const auto& [name, text] : parts) {
        CHECK((text.starts_with("n\n") && text.size() < 2 * options.segment_bytes));
        rows += text.substr(2);
    }
    for (int each = 0; each < 3000; ++each) expected += std::to_string(each) + '\n';
    CHECK(rows == expected);
}

TEST_CASE("an old segment is rolled although nothing more is written") {
    mr::segment_options options;
    options.segment_age = 50ms;
    options.sync = false;
    const segment_place place{options};
    mr::segment_writer out = place.open();
    place.run(out.write(numbered_rows(1, 1)));
    place.run(out.commit({}));
    CHECK(test::eventually([&] { return exists(place.folder.at("part-00000001.jsonl")); }));
    place.run(out.close());
    CHECK(place.visible() == segment_texts{{"part-00000001.jsonl", "{\"n\":1}\n"}});
}

TEST_CASE("rejects are committed with the rows") {
    mr::table_options reading;
    reading.schema = mr::schema::from_string("n:int64");
    reading.on_error = mr::on_error::skip;
    const auto rejecting = [&](const std::string& bad) {
        return segment_place::run(mr::read_table(test::text("n\n" + bad + "\n"), reading)).batches().front();
    };
    const segment_place place;
    for (const char* kept : {"one", "two"}) {
        mr::segment_writer out = place.open();
        place.run(out.write(rejecting(kept)));
        place.run(out.commit({}));
        place.run(out.write(rejecting("uncommitted")));
    }
    place.run(place.open().close());
    mr::table_options raw;
    raw.columns = {"raw", "line"};
    CHECK(test::table_of(place.folder.at(".rejects.jsonl"), raw).values == test::rows{{"one", "2"}, {"two", "2"}});
}

TEST_CASE("a stored state of version 1 is taken up") {
    const segment_place place;
    place.folder.write(".millrace-state",
                       "millrace-state 1 "
                       "=millrace-position%201%20=/var/log/my%2520app.log%20=/var/log/"
                       "my%2520app.log.1%202049%20131090%208%208%201288641821113757960%208%203%200%200%207%"
                       "208973499004328618821%200%200%200%200%202063018150487487688 9 =.rejects.jsonl 0 "
                       "=part-00000007.csv 4 1 =part-00000008.csv 4 0 10947392410221315542\n");
    place.folder.write(".part-00000007.csv", "n\n1\n");
    place.folder.write(".part-00000008.csv", "n\n2\n3");
    place.folder.write(".part-00000009.csv", "n\n4\n");
    CHECK(place.open().position().to_string() == stored_position);
    CHECK(place.visible() == segment_texts{{"part-00000007.csv", "n\n1\n"}, {"part-00000008.csv", "n\n2\n"}});
    CHECK_FALSE(exists(place.folder.at(".part-00000009.csv")));
}

TEST_CASE("a second writer or a damaged folder is an error that changes nothing") {
    const segment_place place;
    const auto refuses = [&](std::string_view why) {
        const segment_texts before = place.all();
        return test::fails_with(why, [&] { (void)place.open(); }) && place.all() == before;
    };
    {
        mr::segment_writer out = place.open();
        place.run(out.write(numbered_rows(1, 2)));
        place.run(out.commit({}));
        CHECK(refuses("another writer"));
    }
    const std::string state = place.folder.read(".millrace-state");
    for (const std::string& damaged : {std::string{}, state.substr(0, state.size() / 2), "x" + state}) {
        place.folder.write(".millrace-state", damaged);
        CHECK(refuses(".millrace-state"));
    }
    std::filesystem::remove(place.folder.at(".millrace-state"));
    CHECK(refuses("missing"));
    place.folder.write(".millrace-state", state);
    place.folder.write(".part-00000001.jsonl", "{");
    CHECK(refuses("counts 16 bytes"));
}
