#include "table/batch_data.hpp"
#include "text/messages.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/parse/table/arrow.hpp>
#include <millrace/runtime/async_semaphore.hpp>

#include <cerrno>

namespace millrace {
namespace {

/// The release callback of anything whose private_data is an `Owner`.
template <class Owner, class Exported>
void release_as(Exported* exported) noexcept {
    delete static_cast<Owner*>(exported->private_data);
    exported->release = nullptr;
}

/// A receiver may move a child out and keep it longer, so each child has an owner of its own.
template <class Exported>
struct exported_children {
    explicit exported_children(std::size_t count) : children(count) {
        for (Exported& each : children) pointers.push_back(&each);
    }
    exported_children(const exported_children&) = delete;
    ~exported_children() {
        for (Exported& each : children) {
            if (each.release != nullptr) each.release(&each);
        }
        if (dictionary.release != nullptr) dictionary.release(&dictionary);
    }

    Exported* dictionary_if_any() noexcept { return dictionary.release != nullptr ? &dictionary : nullptr; }

    std::vector<Exported> children;
    std::vector<Exported*> pointers;
    Exported dictionary{};
};

struct schema_owner : exported_children<ArrowSchema> {
    using exported_children::exported_children;
    std::string format;
    std::string name;
    std::string metadata;
};

struct array_owner : exported_children<ArrowArray> {
    using exported_children::exported_children;
    batch rows;
    std::array<const void*, 3> buffers{};
};

std::string arrow_format(data_type type) {
    constexpr std::array formats{"b", "i", "l", "f", "g", "d:", "tdD", "ts", "u", "L", "ttu", "+l", "+s", "u", "i"};
    const std::string format = formats[static_cast<std::size_t>(type.id)];
    if (type.id == type_id::timestamp) return format + (type.nanoseconds ? "n:" : "u:") + (type.utc ? "UTC" : "");
    return type.id == type_id::decimal ? detail::concat(format, type.precision, ',', type.scale) : format;
}

/// Marks strings as Arrow's canonical JSON type: the number of pairs, and each text after its length.
std::string json_extension() {
    std::string metadata;
    const auto add_number = [&](std::int32_t number) {
        metadata.append(reinterpret_cast<const char*>(&number), sizeof number);
    };
    add_number(2);
    for (const std::string_view text : {"ARROW:extension:name", "arrow.json", "ARROW:extension:metadata", ""}) {
        add_number(static_cast<std::int32_t>(text.size()));
        metadata += text;
    }
    return metadata;
}

ArrowSchema hand_over(std::unique_ptr<schema_owner> owner, std::int64_t flags) noexcept {
    schema_owner& kept = *owner.release();
    return {kept.format.c_str(),
            kept.name.c_str(),
            kept.metadata.empty() ? nullptr : kept.metadata.data(),
            flags,
            std::ssize(kept.children),
            kept.pointers.data(),
            kept.dictionary_if_any(),
            release_as<schema_owner>,
            &kept};
}

ArrowArray hand_over(std::unique_ptr<array_owner> owner, std::size_t rows, std::size_t nulls,
                     std::int64_t buffers) noexcept {
    array_owner& kept = *owner.release();
    return {static_cast<std::int64_t>(rows),
            static_cast<std::int64_t>(nulls),
            0,
            buffers,
            std::ssize(kept.children),
            kept.buffers.data(),
            kept.pointers.data(),
            kept.dictionary_if_any(),
            release_as<array_owner>,
            &kept};
}

ArrowSchema export_field(const std::string& name, data_type type, std::span<const field> children, std::int64_t flags) {
    auto owner = std::make_unique<schema_owner>(children.size());
    owner->format = arrow_format(type);
    owner->name = name;
    if (type.id == type_id::json) owner->metadata = json_extension();
    if (type.id == type_id::category) owner->dictionary = export_field("", type_id::string, {}, ARROW_FLAG_NULLABLE);
    for (std::size_t index = 0; index < children.size(); ++index) {
        const field& child = children[index];
        owner->children[index] = export_field(child.name, child.type, child.children, ARROW_FLAG_NULLABLE);
    }
    return hand_over(std::move(owner), flags);
}

ArrowSchema export_schema(const schema& columns) { return export_field("", type_id::structure, columns, 0); }

ArrowArray export_categories(const batch& rows, const detail::column_layout& layout) {
    auto owner = std::make_unique<array_owner>(0);
    owner->rows = rows;
    owner->buffers = {nullptr, layout.categories.offsets, layout.bytes};
    return hand_over(std::move(owner), layout.categories.count, 0, 3);
}

ArrowArray export_column(const batch& rows, const column& values) {
    const detail::column_layout& layout = column_access::layout(values);
    const type_id type = layout.described->type.id;
    auto owner = std::make_unique<array_owner>(layout.described->children.size());
    owner->rows = rows;
    owner->buffers = {layout.null_count != 0 ? layout.validity : nullptr, layout.values, layout.bytes};
    if (type == type_id::category) owner->dictionary = export_categories(rows, layout);
    for (std::size_t index = 0; index < owner->children.size(); ++index)
        owner->children[index] = export_column(rows, layout.children[index]);
    const std::int64_t buffers_after_validity = detail::is_text(type) ? 2 : type == type_id::structure ? 0 : 1;
    return hand_over(std::move(owner), layout.size, layout.null_count, 1 + buffers_after_validity);
}

ArrowArray export_batch(const batch& rows) {
    auto owner = std::make_unique<array_owner>(rows.column_count());
    for (std::size_t index = 0; index < rows.column_count(); ++index)
        owner->children[index] = export_column(rows, rows.column(index));
    return hand_over(std::move(owner), rows.row_count(), 0, 1);
}

struct stream_owner {
    schema columns;
    std::function<std::optional<batch>()> next;
    std::exception_ptr failure;
    const char* message = nullptr;
    int code = 0;

    /// A failure stays, so that a receiver which asks again never takes it for the end.
    template <class Step>
    static int guarded(ArrowArrayStream* stream, Step step) noexcept {
        stream_owner& self = *static_cast<stream_owner*>(stream->private_data);
        const auto fail = [&](int number, const char* why) {
            self.failure = std::current_exception(); // Keeps the message alive.
            self.code = number;
            self.message = why;
        };
        try {
            if (self.code == 0) step(self);
        } catch (const std::bad_alloc& cause) {
            fail(ENOMEM, cause.what());
        } catch (const io_error& cause) {
            fail(EIO, cause.what());
        } catch (const std::exception& cause) {
            fail(EINVAL, cause.what());
        } catch (...) {
            fail(EINVAL, "an error of an unknown type");
        }
        return self.code;
    }
};

void check_exportable(std::span<const field> fields) {
    for (const field& each : fields) {
        if (each.name.find('\0') != std::string::npos)
            throw usage_error{"Arrow cannot take the column name " + detail::in_quotes(each.name) +
                              ", which holds a NUL; check the encoding"};
        check_exportable(each.children);
    }
}

ArrowArrayStream export_stream(const schema& columns, std::function<std::optional<batch>()> next) {
    check_exportable(columns);
    return {
        [](ArrowArrayStream* stream, ArrowSchema* out) {
            return stream_owner::guarded(stream, [&](stream_owner& self) { *out = export_schema(self.columns); });
        },
        [](ArrowArrayStream* stream, ArrowArray* out) {
            return stream_owner::guarded(stream, [&](stream_owner& self) {
                const std::optional<batch> rows = self.next();
                if (rows) detail::require_schema(*rows, self.columns);
                *out = rows ? export_batch(*rows) : ArrowArray{};
            });
        },
        [](ArrowArrayStream* stream) { return static_cast<stream_owner*>(stream->private_data)->message; },
        release_as<stream_owner>,
        new stream_owner{columns, std::move(next), nullptr},
    };
}

class blocking_batches {
public:
    blocking_batches(executor& on, async_generator<batch> batches)
        : on_{on}, batches_{std::move(batches)}, first_{on.block_on(batches_.next())},
          on_lives_{on.spawn(wait_for_cancel())} {}
    blocking_batches(const blocking_batches&) = delete;
    ~blocking_batches() { on_lives_.cancel(); }

    [[nodiscard]] schema columns() const { return first_ ? first_->schema() : schema{}; }

    std::optional<batch> next() {
        if (first_) return std::exchange(first_, std::nullopt);
        if (on_lives_.done()) throw usage_error{"the context of this stream has been shut down"};
        return on_.block_on(batches_.next());
    }

private:
    static task<void> wait_for_cancel() {
        async_semaphore never{0};
        co_await never.acquire();
    }

    executor& on_;
    async_generator<batch> batches_;
    std::optional<batch> first_;
    job<void> on_lives_; ///< Shutdown ends it.
};

} // namespace

ArrowArrayStream to_arrow(const table& whole) {
    return export_stream(whole.schema(), [batches = whole.batches(), given = std::size_t{0}]() mutable {
        return given < batches.size() ? std::optional{std::move(batches[given++])} : std::nullopt;
    });
}

ArrowArrayStream to_arrow(executor& on, async_generator<batch> batches) {
    const auto reader = std::make_shared<blocking_batches>(on, std::move(batches));
    return export_stream(reader->columns(), [reader] { return reader->next(); });
}

} // namespace millrace
