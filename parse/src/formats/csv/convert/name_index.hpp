#pragma once

#include <millrace/parse/table/schema.hpp>

#include <unordered_map>

namespace millrace::detail {

/// Looks names up as schema::find does, in constant time when they are exact.
class name_index {
public:
    explicit name_index(const std::vector<std::string>& names) {
        std::vector<field> fields;
        for (const std::string& name : names) {
            exact_.try_emplace(name, fields.size());
            fields.emplace_back(name, type_id::string);
        }
        all = schema{std::move(fields)};
    }

    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
        const auto found = exact_.find(name);
        return found != exact_.end() ? found->second : all.find(name);
    }

    schema all;

private:
    std::unordered_map<std::string, std::size_t> exact_;
};

} // namespace millrace::detail
