#include "formats/shape.hpp"

namespace millrace::detail {

field column_shape::to_field() const {
    field made{name, rule.type};
    made.children.reserve(children.size());
    for (const column_shape& child : children) made.children.push_back(child.to_field());
    return made;
}

void table_shape::add(column_shape column) {
    columns_.push_back(std::move(column));
    positions_.try_emplace(columns_.back().name, columns_.size() - 1);
}

} // namespace millrace::detail
