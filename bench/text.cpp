// The character file, the loader, and input that must be inflated or decoded first.

#include "character_parser.hpp"
#include "contender.hpp"

#include <iconv.h>
#include <isa-l/igzip_lib.h>

#include <fstream>
#include <sstream>
#include <thread>

namespace bench {
namespace {

std::string checksum(const std::vector<game::character>& characters, const auto& names) {
    std::uint64_t sum = characters.size();
    for (std::size_t index = 0; index < characters.size(); ++index) {
        const game::character& each = characters[index];
        sum = sum * 31 + each.id + each.health + each.mana + std::bit_cast<std::uint32_t>(each.attack) +
              std::bit_cast<std::uint32_t>(each.defence) + std::hash<std::string_view>{}(names[index]);
    }
    return std::to_string(sum);
}

// Each contender keeps its containers from run to run, as a game that reloads a file would.
measurement characters(const arguments& request) {
    static game::character_parser parser;
    const stopwatch watch;
    const std::string& path = request.text("file");
    request.context().block_on(request.has("fold") ? parser.parse_in_parallel(path) : mr::parse_file(path, parser));
    const double seconds = watch.seconds();
    return {seconds, checksum(parser.all.characters, parser.all.names), {}};
}

measurement characters_getline(const arguments& request) {
    static std::vector<game::character> all;
    static std::vector<std::string> names;
    const stopwatch watch;
    all.clear();
    names.clear();
    std::ifstream in{request.text("file")};
    std::string section;
    mr::base64_decoder base64;
    std::vector<std::byte> ids;
    std::array<std::string, 6> fields;
    for (std::string line; std::getline(in, line);) {
        if (line.empty() || line[0] == '#') continue;
        if (line[0] != '<' && section == "ExtData") {
            base64.decode(line, ids);
            continue;
        }
        std::istringstream cells{line};
        for (std::string& each : fields) std::getline(cells, each, '\t');
        if (line[0] == '<') {
            section = fields[1];
        } else if (section == "Body") {
            all.push_back({std::stoll(fields[0]), std::stoi(fields[2]), std::stoi(fields[3]),
                           std::strtof(fields[4].c_str(), nullptr), std::strtof(fields[5].c_str(), nullptr)});
            names.push_back(fields[1]);
        }
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (std::memcmp(&ids.at(4 * index), &all[index].id, 4) != 0) throw std::runtime_error{"the IDs differ"};
    }
    const double seconds = watch.seconds();
    return {seconds, checksum(all, names), {}};
}

/// Loads every file of a folder and holds them all, polling as a frame loop would.
measurement load_many(const arguments& request) {
    std::vector<std::chrono::duration<double>> calls;
    const auto timing = [&](auto call) {
        const stopwatch one;
        auto value = call();
        calls.emplace_back(one.seconds());
        return value;
    };
    mr::context& context = request.context();
    mr::loader<game::character_parser> files{context};
    std::vector<std::pair<mr::file_id, mr::lease<game::character_parser>>> leases;
    const stopwatch watch;
    for (const auto& entry : std::filesystem::directory_iterator{request.text("folder")}) {
        const mr::file_id id = timing([&] { return files.add(entry.path()); });
        leases.emplace_back(id, timing([&] { return files.acquire(id); }));
        if (request.has("in_turn")) context.block_on(leases.back().second);
    }
    for (const auto& each : leases) {
        while (request.has("calls") && !timing([&] { return each.second.ready(); })) {
            timing([&] { return files.status(each.first); });
            std::this_thread::sleep_for(std::chrono::milliseconds{4});
        }
    }
    context.block_on(files.wait_all());
    const double seconds = watch.seconds();
    std::size_t total = 0;
    for (auto& each : leases) total += timing([&] { return each.second.get(); })->all.names.size();
    for (auto& each : leases) timing([&] { return each.second.release(), 0; });
    return {request.has("calls") ? percentile_99(calls) : seconds, std::to_string(total), {}};
}

/// Times `convert(from, into)`, which drops what it used from the front of each, over a file in memory.
template <class Convert>
measurement converting(const arguments& request, Convert convert) {
    std::string stored = request.context().block_on(mr::read_file(request.text("file")));
    std::vector<char> out(std::size_t{256} * 1024);
    return timed([&] {
        std::size_t total = 0;
        for (std::span<char> from = stored; !from.empty();) total += convert(from, std::span{out});
        return total;
    });
}

measurement iconv_alone(const arguments& request) {
    const std::unique_ptr<void, int (*)(iconv_t)> codec{iconv_open("UTF-8", request.text("encoding").c_str()),
                                                        iconv_close};
    return converting(request, [&](std::span<char>& from, std::span<char> into) {
        char* next = from.data();
        char* out = into.data();
        std::size_t left = from.size();
        std::size_t room = into.size();
        if (iconv(codec.get(), &next, &left, &out, &room) != 0 && errno != E2BIG)
            throw std::runtime_error{"iconv failed"};
        from = from.last(left);
        return into.size() - room;
    });
}

measurement inflate_alone(const arguments& request) {
    const auto state = std::make_unique<inflate_state>();
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_GZIP;
    return converting(request, [&](std::span<char>& from, std::span<char> into) {
        state->next_in = reinterpret_cast<std::uint8_t*>(from.data());
        state->avail_in = static_cast<std::uint32_t>(from.size());
        state->next_out = reinterpret_cast<std::uint8_t*>(into.data());
        state->avail_out = static_cast<std::uint32_t>(into.size());
        if (isal_inflate(state.get()) != ISAL_DECOMP_OK) throw std::runtime_error{"ISA-L failed"};
        from = from.last(state->avail_in);
        return into.size() - state->avail_out;
    });
}

} // namespace

void add_text_contenders(registry& all) {
    all["characters"] = characters;
    all["characters_getline"] = characters_getline;
    all["loader"] = load_many;
    all["iconv"] = iconv_alone;
    all["inflate"] = inflate_alone;
}

const registration text_contenders{add_text_contenders};

} // namespace bench
