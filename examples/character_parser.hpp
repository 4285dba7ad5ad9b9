#pragma once

// A parser for a file with sections and embedded binary, which bench/make_data.py writes:
//
//     <@MARK>  Header        then n_total, d and r, one a line
//     <@MARK>  ExtData       the body's IDs as little-endian int32 in Base64, up to ExtDataEnd
//     <@MARK>  Body          records: ID, name, two int32, two float32
//
// Tabs separate the fields. Lines that are empty or start with # are skipped.

#include <millrace/millrace.hpp>

#include <cstring>

namespace game {

namespace mr = millrace;

struct character {
    std::int64_t id;
    std::int32_t health, mana;
    float attack, defence;
};

/// The name of characters[i] is names[i].
struct roster {
    std::vector<character> characters;
    mr::string_list names;
};

class character_parser {
public:
    void clear() {
        all.characters.clear();
        all.names.clear();
        ids_.clear();
        section_ = section::none;
    }

    bool parse_lines(const mr::line_block& lines) {
        line_number_ = lines.first_line() - 1;
        for (const mr::slice each : lines) {
            const std::string_view line = each;
            ++line_number_;
            if (line.empty() || line[0] == '#') continue;
            if (line[0] == '<') {
                enter_section(line);
                if (section_ == section::body && stops_at_body_) return false;
            } else if (section_ == section::body) {
                parse_record(line);
            } else if (section_ == section::ids) {
                base64_.decode(line, ids_);
            } else {
                parse_setting(line);
            }
        }
        return true;
    }

    void finish() const {
        if (stops_at_body_) return;
        bool agree = all.characters.size() == total && ids_.size() == total * sizeof(std::int32_t);
        for (std::size_t index = 0; agree && index < total; ++index) {
            std::int32_t id = 0;
            std::memcpy(&id, &ids_[index * sizeof id], sizeof id);
            agree = id == all.characters[index].id;
        }
        if (!agree) throw std::runtime_error{"the records differ from n_total or from the IDs in ExtData"};
    }

    /// Gives the same result as parse_file, but reads the body as a table, in parallel.
    mr::task<void> parse_in_parallel(std::filesystem::path path) {
        stops_at_body_ = true;
        co_await mr::parse_file(path, *this);
        stops_at_body_ = false;

        mr::table_options body;
        body.skip_rows = line_number_;
        body.header = false;
        body.delimiter = '\t';
        body.comment = '#';
        body.schema =
            mr::schema::from_string("id:int64,name:string,health:int32,mana:int32,attack:float32,defence:float32");
        const auto merge = [this](roster& /*total*/, roster&& part) {
            all.characters.insert(all.characters.end(), part.characters.begin(), part.characters.end());
            all.names.append(part.names);
        };
        const roster none;
        co_await mr::fold<mr::batch>(path, none, &add_batch, merge, body);
        finish();
    }

    roster all;
    std::size_t total = 0;
    double d = 0;
    double r = 0;

private:
    enum class section : std::uint8_t { none, header, ids, body };

    [[noreturn]] void refuse(const char* what) const {
        throw std::runtime_error{"line " + std::to_string(line_number_) + ": " + what};
    }

    template <mr::parsable T>
    [[nodiscard]] T number(std::string_view text) const {
        const std::optional<T> value = mr::parse_as<T>(text);
        if (!value) refuse("a field is not a number");
        return *value;
    }

    void enter_section(std::string_view line) {
        if (line == "<@MARK>\tHeader") {
            section_ = section::header;
        } else if (line == "<@MARK>\tExtData") {
            section_ = section::ids;
        } else if (line == "<@MARK>\tExtDataEnd") {
            base64_.finish();
            section_ = section::none;
        } else if (line == "<@MARK>\tBody") {
            section_ = section::body;
            // The room is sized by the IDs that were really read, since n_total could be anything.
            all.characters.reserve(ids_.size() / 4);
            all.names.reserve(ids_.size() / 4, ids_.size() * 4);
        } else {
            refuse("unknown section");
        }
    }

    void parse_setting(std::string_view line) {
        mr::split_into(fields_, line, '\t');
        if (section_ != section::header || fields_.size() != 2) refuse("expected a section, or a name and a value");
        if (fields_[0] == "n_total") total = number<std::size_t>(fields_[1]);
        if (fields_[0] == "d") d = number<double>(fields_[1]);
        if (fields_[0] == "r") r = number<double>(fields_[1]);
    }

    void parse_record(std::string_view line) {
        mr::split_into(fields_, line, '\t');
        if (fields_.size() != 6) refuse("a record needs six fields");
        all.characters.push_back({number<std::int64_t>(fields_[0]), number<std::int32_t>(fields_[2]),
                                  number<std::int32_t>(fields_[3]), number<float>(fields_[4]),
                                  number<float>(fields_[5])});
        all.names.push_back(fields_[1]);
    }

    static void add_batch(roster& part, const mr::batch& rows) {
        const auto ids = rows.column(0).values<std::int64_t>();
        const mr::string_cells names = rows.column(1).strings();
        const auto health = rows.column(2).values<std::int32_t>();
        const auto mana = rows.column(3).values<std::int32_t>();
        const auto attack = rows.column(4).values<float>();
        const auto defence = rows.column(5).values<float>();
        part.characters.resize(rows.row_count());
        part.names.reserve(rows.row_count(), rows.row_count() * 16);
        for (std::size_t row = 0; row < rows.row_count(); ++row) {
            part.characters[row] = {ids[row], health[row], mana[row], attack[row], defence[row]};
            part.names.push_back(names[row]);
        }
    }

    section section_ = section::none;
    std::uint64_t line_number_ = 0;
    bool stops_at_body_ = false;
    mr::base64_decoder base64_;
    std::vector<std::byte> ids_;
    std::vector<std::string_view> fields_;
};

} // namespace game
