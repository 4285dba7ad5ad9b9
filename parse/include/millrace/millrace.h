#pragma once

/* The C interface: tables in and out as Arrow streams, for C and for bindings to other languages.
 *
 * One thread at a time may use a reader. Calls block, unless the reader has a `wake` hook, and run on
 * workers that the whole process shares. A call that gives an int gives a millrace_status; for a
 * failure, see millrace_last_error. Text is UTF-8. Text that a call gives is valid until the reader
 * is next used. A forked child may start reads of its own, but cannot go on with its parent's. */

#include <millrace/arrow_abi.h>
#include <millrace/export.hpp>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct millrace_reader;
struct millrace_request;

enum millrace_status { /* NOLINT(performance-enum-size): this is C */
                       millrace_ok,
                       millrace_usage_error,
                       millrace_io_error,
                       millrace_parse_error,
                       millrace_out_of_memory,
                       millrace_other_error,
                       millrace_cancelled,
                       millrace_pending /* No failure: see millrace_hooks. */
};

struct millrace_error {
    const char* message;
    uint64_t line; /* These three are as in parse_error, and zero for other errors. */
    uint64_t field;
    uint64_t offset;
    int error_number; /* The errno of an I/O error, or zero. */
    const char* raw;  /* A reject's whole record, which may hold NULs; otherwise null. */
    size_t raw_bytes;
    const char* path; /* The input at fault, or null. */
    const char* kind; /* The fault_kind of a parse error or a reject, such as "value"; otherwise null. */
};

struct millrace_split_point {
    uint64_t offset;
    uint64_t line;
    uint64_t text_offset;
};

/* Opening. Nothing is read yet. These return null if there is no memory, or on Windows if a path is not UTF-8. */

#define MILLRACE_UNKNOWN_SIZE UINT64_MAX

/* With `name` alone, the input is a path or, if nothing has that path, a glob. With `bytes` it is memory.
 * With `read` it is read through the caller: by ranges, or once and in sequence if its size is unknown. */
struct millrace_input {
    const char* name;
    const void* bytes;
    uint64_t size;
    /* Called on a worker, so `read` must not block. Answer each call once, with millrace_reply. */
    void (*read)(void* user, struct millrace_request* request, uint64_t offset, size_t size);
    void* user;
    size_t requests_at_once; /* The most ranges to read ahead. Zero means as many as the budget holds. */
};

/* A file, a pipe, a folder or a zip archive. A pipe can be read once. */
MILLRACE_API struct millrace_reader* millrace_open(const char* path);

/* Any number of inputs as one table. Memory must last until the reader is closed and its streams are
 * released. `read` is not called after millrace_close. */
MILLRACE_API struct millrace_reader* millrace_open_inputs(const struct millrace_input* inputs, size_t count);

/* Takes `stream` over, and marks it as released. Its rows can be loaded, stepped through or written, once.
 * The stream is called on other threads. */
MILLRACE_API struct millrace_reader* millrace_open_arrow(struct ArrowArrayStream* stream);

/* Answers a request, from any thread and at any time, and frees it. The bytes are copied. For a range, fewer bytes
 * than were asked for are an error. In a sequence, zero bytes mean the end. `error_number` is an errno, or zero. */
MILLRACE_API void millrace_reply(struct millrace_request* request, const void* bytes, size_t size, int error_number);

/* Answers a request in a sequence with the pipe or socket that has the rest of the bytes. The workers then read a
 * duplicate of `descriptor` themselves, and ask no more. */
MILLRACE_API void millrace_reply_with_descriptor(struct millrace_request* request, int descriptor);

/* Cancels a pending call. Streams that were exported stay valid. */
MILLRACE_API void millrace_close(struct millrace_reader* reader);

/* Options. */

struct millrace_option {
    const char* name;
    const char* takes; /* text, choice, truth, count, size, words, names, types or formats */
    const char* placeholder;
    const char* help;
};

/* The options of millrace_set, from 0. Past the last, the name is null. */
MILLRACE_API struct millrace_option millrace_read_option(size_t index);

/* Options and values are the command's, as in ("skip_rows", "2") or ("header", "false"). */
MILLRACE_API int millrace_set(struct millrace_reader* reader, const char* option, const char* value);

/* From now on, reads only the records between two points of millrace_split. */
MILLRACE_API void millrace_set_range(struct millrace_reader* reader, struct millrace_split_point begin,
                                     struct millrace_split_point end);

/* From now on, follows the reader's paths as source::follow does. With `once`, the read ends at their present end. */
MILLRACE_API int millrace_follow(struct millrace_reader* reader, int once);

/* Hooks are called on a worker, must not block or use the reader, and are not called after millrace_close. */
struct millrace_hooks {
    /* With this, load, next, split, inspect, list and write never block. They give millrace_pending; once `wake` has
     * been called, make the same call again for its result. Making it earlier does no harm. */
    void (*wake)(void* user);
    void (*progress)(void* user, uint64_t bytes_done, uint64_t bytes_total); /* Or MILLRACE_UNKNOWN_SIZE. */
    void* user;
};

/* Set the hooks before the first read. */
MILLRACE_API void millrace_set_hooks(struct millrace_reader* reader, struct millrace_hooks hooks);

/* Reading. */

/* Reads the whole table into memory, as read_table does. */
MILLRACE_API int millrace_load(struct millrace_reader* reader);

/* Reads as read_batches does. `*batch` becomes a new reader that has loaded the next batch, or null after
 * the last. The end and a failure are given again by each later call. */
MILLRACE_API int millrace_next(struct millrace_reader* reader, struct millrace_reader** batch);

/* Fills `parts + 1` points, as split_points does. */
MILLRACE_API int millrace_split(struct millrace_reader* reader, size_t parts, struct millrace_split_point* points);

/* Reads every row, as inspect does, and makes the result the reader's plan. */
MILLRACE_API int millrace_inspect(struct millrace_reader* reader);

/* Merges another plan, given as JSON, into the reader's. The reader starts with the plan of no input. */
MILLRACE_API int millrace_merge_plan(struct millrace_reader* reader, const char* json);

/* The reader's plan as JSON, which the option "plan" takes. Valid until the reader's next call. Null without memory. */
MILLRACE_API const char* millrace_plan(struct millrace_reader* reader);

/* Finds the files that the inputs stand for now, as list_files does. millrace_listed_file then gives their names in the
 * order in which they are read, from 0, and null past the last. */
MILLRACE_API int millrace_list(struct millrace_reader* reader);
MILLRACE_API const char* millrace_listed_file(const struct millrace_reader* reader, size_t index);

/* The next three let a caller list a store itself, or read listed files one by one, and still get the same table. */

/* Whether a listing takes `name` for one part of a pattern, or for the part "*" in a folder. It leaves out hidden
 * names, documents and checksums. */
MILLRACE_API int millrace_listing_takes(const char* name, int is_file, const char* part);

/* How many names at the end of a listed file's path were found rather than named. Partitions are among those. */
MILLRACE_API size_t millrace_listed_depth(const struct millrace_reader* reader, size_t index);

/* Has the input at `index` of millrace_open_inputs count as found at that depth. Call it before the first read. */
MILLRACE_API void millrace_set_found_depth(struct millrace_reader* reader, size_t index, size_t depth);

/* Makes a stream of the loaded table or, if there is none, of a new read, as by read_batches. */
MILLRACE_API int millrace_export(struct millrace_reader* reader, struct ArrowArrayStream* stream);

/* Makes a stream of the loaded table with Arrow's string views, as to_arrow_views does. The call always blocks. */
MILLRACE_API int millrace_export_views(struct millrace_reader* reader, struct ArrowArrayStream* stream);

/* Ends the reader's reads and writes, now and from now on, with millrace_cancelled. Any thread may call it. */
MILLRACE_API void millrace_cancel(struct millrace_reader* reader);

MILLRACE_API struct millrace_error millrace_last_error(const struct millrace_reader* reader);

/* The oldest notice that has not been taken, or null. Streams add theirs as they are read. */
MILLRACE_API const char* millrace_next_notice(struct millrace_reader* reader);

/* Writing. */

/* These two are millrace_read_option and millrace_set for the members of write_options. */
MILLRACE_API struct millrace_option millrace_write_option(size_t index);
MILLRACE_API int millrace_set_output(struct millrace_reader* reader, const char* option, const char* value);

/* Writes the loaded table or, if there is none, a new read. The file appears whole, or stays as it was. */
MILLRACE_API int millrace_write(struct millrace_reader* reader, const char* path);

/* The loaded table. */

struct millrace_shape {
    size_t rows;
    size_t columns;
    size_t batches;
    size_t rejects;
};

struct millrace_column {
    const char* name; /* It may hold NULs. */
    size_t name_bytes;
    const char* type; /* As the schema option takes it. */
};

MILLRACE_API struct millrace_shape millrace_loaded_shape(const struct millrace_reader* reader);

/* Columns count from 0. Past the last column, or if there is no memory, the name is null. */
MILLRACE_API struct millrace_column millrace_loaded_column(struct millrace_reader* reader, size_t index);

/* Rejects count from 0. Past the last reject, the message is null. */
MILLRACE_API struct millrace_error millrace_reject(const struct millrace_reader* reader, size_t index);

/* Where the read stood after the last batch, as the option "resume" takes it. Null if there is no memory. */
MILLRACE_API const char* millrace_position(struct millrace_reader* reader);

/* The first rows for a person to look at, as display_as_text and display_as_html give them. A width of zero is no
 * limit. Null if there is no memory. */
MILLRACE_API const char* millrace_display_as_text(struct millrace_reader* reader, size_t rows, size_t width);
MILLRACE_API const char* millrace_display_as_html(struct millrace_reader* reader, size_t rows, size_t width);

/* A new reader that shares up to `count` of the batches, from `first` on. Null if there is no memory. */
MILLRACE_API struct millrace_reader* millrace_slice(const struct millrace_reader* reader, size_t first, size_t count);

#ifdef __cplusplus
}
#endif
