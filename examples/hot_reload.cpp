// This frame loop reloads files of "name = number" lines when they change. No frame waits for a load, and a file that
// has been saved with a mistake keeps its last good version.
//
//     hot_reload FRAMES FILE...

#include <millrace/millrace.hpp>

#include <iostream>
#include <map>
#include <thread>

namespace mr = millrace;

namespace {

struct settings {
    std::map<std::string, double> values;

    void parse_lines(const mr::line_block& lines) {
        std::vector<mr::slice> sides;
        for (std::size_t index = 0; index < lines.size(); ++index) {
            if (mr::strip(lines[index]).empty()) continue;
            mr::split_into(sides, lines[index], '=');
            const auto number = sides.size() == 2 ? mr::parse_as<double>(mr::strip(sides[1])) : std::nullopt;
            if (!number)
                throw std::runtime_error{"line " + std::to_string(lines.first_line() + index) +
                                         " is not NAME = NUMBER"};
            values[std::string{mr::strip(sides[0])}] = *number;
        }
    }
};

class watched_file {
public:
    watched_file(mr::loader<settings>& files, std::filesystem::path path)
        : files_{&files}, path_{std::move(path)}, id_{files.add(path_)}, lease_{files.acquire(id_)} {}

    void update() {
        const mr::file_status status = files_->status(id_);
        if (std::exchange(error_, status.error) != status.error && status.error) report(status.error);
        if (std::exchange(version_, status.version) == status.version) return;
        const std::shared_ptr<const settings> current = lease_.get();
        for (const auto& [name, value] : current->values) std::cout << name << " is " << value << '\n' << std::flush;
    }

private:
    void report(const std::exception_ptr& error) const try {
        std::rethrow_exception(error);
    } catch (const std::exception& failure) {
        std::cout << path_.filename().string() << " was not loaded: " << failure.what() << '\n' << std::flush;
    }

    mr::loader<settings>* files_;
    std::filesystem::path path_;
    mr::file_id id_;
    mr::lease<settings> lease_;
    std::uint64_t version_ = 0;
    std::exception_ptr error_;
};

} // namespace

int main(int argc, char** argv) try {
    const auto frames = mr::parse_as<std::size_t>(argc > 2 ? argv[1] : "");
    if (!frames) throw mr::usage_error{"usage: hot_reload FRAMES FILE..."};
    mr::context context;
    mr::loader<settings> files{context};
    files.watch();
    std::vector<watched_file> watched;
    for (int index = 2; index < argc; ++index) watched.emplace_back(files, argv[index]);

    for (std::size_t frame = 0; frame < *frames; ++frame) {
        for (watched_file& each : watched) each.update();
        std::this_thread::sleep_for(std::chrono::milliseconds{16});
    }
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
