#include "inputs.hpp"

#include "terminal.hpp"

#include <algorithm>

namespace millrace::cli {

inputs::inputs(std::span<const std::string> arguments) {
    if (std::ranges::count(arguments, "-") > 1) throw usage_error{"standard input can be read only once"};
    for (const std::string& argument : arguments) {
        const std::filesystem::path path = path_from_utf8(argument);
        std::error_code missing;
        const std::filesystem::file_status found = std::filesystem::status(path, missing);
        if (argument == "-") {
            parts_.push_back({source::descriptor(0), "/dev/stdin"});
        } else if (!exists(found) && argument.find_first_of("*?[") != std::string::npos) {
            parts_.push_back({source::glob(path), {}});
        } else {
            parts_.push_back({path, is_directory(found) ? "" : path});
        }
    }
}

source inputs::as_one() const {
    std::vector<source> all;
    all.reserve(parts_.size());
    for (const part& each : parts_) all.push_back(each.from);
    return all.size() == 1 ? all.front() : source::joined(std::move(all));
}

void inputs::list(context& on) {
    std::vector<part> listed;
    for (const part& each : parts_) {
        if (!each.path.empty()) {
            listed.push_back(each);
            continue;
        }
        for (const source& member : on.block_on(list_files(each.from)))
            listed.push_back({member, path_from_utf8(member.name()), true});
    }
    parts_ = std::move(listed);
}

bool inputs::include(const std::filesystem::path& path, context& on) {
    list(on);
    return std::ranges::any_of(parts_, [&](const part& each) { return are_same_file(each.path, path); });
}

void inputs::leave_out(const std::filesystem::path& output, context& on) {
    list(on);
    std::erase_if(parts_, [&](const part& each) { return each.was_found && are_same_file(each.path, output); });
    if (parts_.empty())
        throw usage_error{"the only file that was found is the output; to convert a file in place, give its name"};
}

} // namespace millrace::cli
