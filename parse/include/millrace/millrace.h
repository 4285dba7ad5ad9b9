#pragma once

/* The C interface: a file as an Arrow stream, for bindings to other languages.
 *
 * One thread at a time may use a reader. Calls block, and run on workers that the whole process
 * shares. A call that gives an int gives zero on success; otherwise see millrace_last_error.
 * Text is UTF-8. Text that a call gives is valid until the reader is next used. */

#include <millrace/arrow_abi.h>
#include <millrace/export.hpp>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct millrace_reader;

enum millrace_status { /* NOLINT(performance-enum-size): this is C */
                       millrace_ok,
                       millrace_usage_error,
                       millrace_io_error,
                       millrace_parse_error,
                       millrace_out_of_memory,
                       millrace_other_error
};

struct millrace_error {
    const char* message;
    uint64_t line; /* These three are as in parse_error, and zero for other errors. */
    uint64_t field;
    uint64_t offset;
    int error_number; /* The errno of an I/O error, or zero. */
    const char* raw;  /* A reject's whole record, which may hold NULs; otherwise null. */
    size_t raw_bytes;
};

struct millrace_split_point {
    uint64_t offset;
    uint64_t line;
    uint64_t text_offset;
};

/* Reads nothing yet. Gives null if there is no memory, or on Windows if the path is not UTF-8. */
MILLRACE_API struct millrace_reader* millrace_open(const char* path);

/* Streams that were exported stay valid. */
MILLRACE_API void millrace_close(struct millrace_reader* reader);

/* Options and values are the command's, as in ("skip_rows", "2") or ("header", "false"). */
MILLRACE_API int millrace_set(struct millrace_reader* reader, const char* option, const char* value);

/* Fills `parts + 1` points, as split_points does. */
MILLRACE_API int millrace_split(struct millrace_reader* reader, size_t parts, struct millrace_split_point* points);

/* From now on, reads only the records between two of those points. */
MILLRACE_API void millrace_set_range(struct millrace_reader* reader, struct millrace_split_point begin,
                                     struct millrace_split_point end);

/* Reads the whole table into memory, as read_table does. */
MILLRACE_API int millrace_load(struct millrace_reader* reader);

/* Makes a stream of the loaded table or, if there is none, of a new read, as by read_batches. */
MILLRACE_API int millrace_export(struct millrace_reader* reader, struct ArrowArrayStream* stream);

MILLRACE_API struct millrace_error millrace_last_error(const struct millrace_reader* reader);

/* The loaded table's rejects, from 0. Past the last, the message is null. */
MILLRACE_API struct millrace_error millrace_reject(const struct millrace_reader* reader, size_t index);

/* The oldest notice that has not been taken, or null. Streams add theirs as they are read. */
MILLRACE_API const char* millrace_next_notice(struct millrace_reader* reader);

#ifdef __cplusplus
}
#endif
