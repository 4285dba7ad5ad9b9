#include "formats/shape.hpp"

namespace millrace::detail {

field column_shape::to_field() const {
    field made{name, rule.type};
    made.children.reserve(children.size());
    for (const column_shape& child : children) made.children.push_back(child.to_field());
    return made;
}

column_shape given_shape(const field& given) {
    column_shape shape;
    shape.name = given.name;
    shape.rule.type = given.type;
    for (const field& child : given.children) shape.children.push_back(given_shape(child));
    return shape;
}

void table_shape::add(column_shape column) {
    columns_.push_back(std::move(column));
    positions_.try_emplace(columns_.back().name, columns_.size() - 1);
}

} // namespace millrace::detail
