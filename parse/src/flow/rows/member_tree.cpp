#include "flow/rows/member_tree.hpp"

#include "table/batch_data.hpp"
#include "text/messages.hpp"

namespace millrace::detail {
namespace {

constexpr std::int64_t nanoseconds_in_day = std::chrono::nanoseconds{std::chrono::days{1}}.count();
constexpr std::int64_t nanoseconds_in_microsecond = 1000;

constexpr member_type group_of_members{member_kind::structure};

class member_tree_maker {
public:
    explicit member_tree_maker(row_direction direction) noexcept : direction_{direction} {}

    std::vector<member_node> make_members(std::span<const member_binding> members, std::span<const field> given) {
        std::vector<member_node> nodes;
        for (const member_binding& member : members) {
            const std::optional<std::size_t> found = find_field(given, member.name);
            nodes.push_back(make(member, *member.type, member.name, found ? &given[*found] : nullptr));
            nodes.back().offset = member.offset;
        }
        return nodes;
    }

private:
    /// `type` is that of `member`, or of something inside its containers.
    member_node make(const member_binding& member, const member_type& type, const std::string& name,
                     const field* given) {
        member_node node{&type, 0, {name, type_id::list}, {}};
        const bool has_given_items = given != nullptr && given->type.id == type_id::list && !given->children.empty();
        switch (type.kind) {
        case member_kind::optional:
            node.column = node.children.emplace_back(make(member, *type.inner, name, given)).column;
            break;
        case member_kind::bool_vector:
        case member_kind::vector:
        case member_kind::array:
        case member_kind::map:
            node.children.push_back(
                make(member, *type.inner, "item", has_given_items ? given->children.data() : nullptr));
            node.column = type.kind == member_kind::map ? field{name, type_id::json}
                                                        : field{name, type_id::list, columns_of(node.children)};
            break;
        case member_kind::structure:
            node.children =
                make_struct(member, type, given != nullptr ? std::span{given->children} : std::span<const field>{});
            node.column = {name, type_id::structure, columns_of(node.children)};
            break;
        default:
            node.column.type = single_type(member, type, given != nullptr ? std::optional{given->type} : std::nullopt);
        }
        return node;
    }

    std::vector<member_node> make_struct(const member_binding& member, const member_type& type,
                                         std::span<const field> given) {
        if (!member.nested.empty()) return make_members(member.nested, given);
        if (std::ranges::find(enclosing_, &type) != enclosing_.end()) {
            throw usage_error{
                concat("the member ", in_quotes(member.name), " holds the struct that it is in, and a ",
                       "column cannot nest without end; list the members down to the depth that you need")};
        }
        enclosing_.push_back(&type);
        std::vector<member_node> nodes = make_members(type.members().bindings(), given);
        enclosing_.pop_back();
        return nodes;
    }

    [[nodiscard]] data_type single_type(const member_binding& member, const member_type& type,
                                        std::optional<data_type> given) const {
        const auto given_if = [&](type_id refined, data_type otherwise) {
            return given && given->id == refined ? *given : otherwise;
        };
        switch (type.kind) {
        case member_kind::boolean: return type_id::boolean;
        // The readers are fastest on 64 bits, and a narrower member needs a check of its range in any case.
        case member_kind::integer: return type.is_signed || type.size < 8 ? type_id::int64 : type_id::uint64;
        case member_kind::real: return type.size == sizeof(float) ? type_id::float32 : type_id::float64;
        case member_kind::calendar_day: return type_id::date;
        case member_kind::time_point: return time_point_type(type, given);
        case member_kind::time_of_day: return given_if(type_id::time, given_if(type_id::int64, type_id::string));
        case member_kind::decimal:
            if (given && given->id == type_id::decimal) return *given;
            throw usage_error{concat("the member for ", in_quotes(member.name),
                                     " is a decimal; give its precision and scale in the schema, as in decimal(10,2)")};
        case member_kind::custom: require_traits(member, type); [[fallthrough]];
        case member_kind::string: return given_if(type_id::json, type_id::string);
        default: return type_id::string;
        }
    }

    [[nodiscard]] data_type time_point_type(const member_type& type, std::optional<data_type> given) const noexcept {
        if (type.tick_nanoseconds % nanoseconds_in_day == 0) return type_id::date;
        data_type column{type_id::timestamp};
        column.nanoseconds = type.tick_nanoseconds % nanoseconds_in_microsecond != 0;
        // A sys_time is an instant, so it is written with a Z. It may be read from a time that has no zone.
        column.utc = given && given->id == type_id::timestamp ? given->utc : direction_ == row_direction::writing;
        return column;
    }

    void require_traits(const member_binding& member, const member_type& type) const {
        const bool reads = direction_ == row_direction::reading;
        if (reads ? type.parse != nullptr : type.print != nullptr) return;
        throw usage_error{concat("the cell_traits of the member ", in_quotes(member.name), " have no ",
                                 reads ? "parse, so it cannot be read" : "print, so it cannot be written")};
    }

    row_direction direction_;
    std::vector<const member_type*> enclosing_; ///< The described structs around the current member.
};

/// Returns the text before the first dot of a name, or an empty text if there is no dot or nothing follows it.
std::string_view group_of(std::string_view name) noexcept {
    const std::size_t dot = name.find('.');
    return dot != std::string_view::npos && dot + 1 != name.size() ? name.substr(0, dot) : std::string_view{};
}

} // namespace

std::vector<member_node> make_member_tree(std::span<const member_binding> members, const schema& given,
                                          row_direction direction) {
    if (members.empty()) throw usage_error{"the struct has no public members"};
    return member_tree_maker{direction}.make_members(members, {given.begin(), given.end()});
}

std::vector<member_node> nest_dotted_members(std::vector<member_node> members) {
    std::vector<member_node> nested;
    const std::vector<field> names = columns_of(members);
    for (member_node& member : members) {
        const std::string group{group_of(member.column.name)};
        // Beside a member "user", the name "user.id" stays one key, which a reader finds as well.
        if (group.empty() || std::ranges::find(names, group, &field::name) != names.end()) {
            nested.push_back(std::move(member));
            continue;
        }
        auto holder = std::ranges::find_if(nested, [&](const member_node& each) { return each.column.name == group; });
        if (holder == nested.end())
            holder = nested.insert(holder, {&group_of_members, 0, {group, type_id::structure}, {}});
        member.column.name.erase(0, group.size() + 1);
        holder->children.push_back(std::move(member));
    }
    for (member_node& holder : nested) {
        if (holder.type != &group_of_members) continue;
        holder.children = nest_dotted_members(std::move(holder.children));
        holder.column.children = columns_of(holder.children);
    }
    return nested;
}

std::vector<field> columns_of(std::span<const member_node> members) {
    std::vector<field> columns;
    columns.reserve(members.size());
    for (const member_node& member : members) columns.push_back(member.column);
    return columns;
}

std::int64_t units_in_tick(const member_node& time_point) noexcept {
    const data_type column = time_point.column.type;
    const std::int64_t tick = time_point.type->tick_nanoseconds;
    if (column.id == type_id::date) return tick / nanoseconds_in_day;
    return column.nanoseconds ? tick : tick / nanoseconds_in_microsecond;
}

} // namespace millrace::detail
