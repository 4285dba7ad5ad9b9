// zsv's fast engine as a worker of the harness (see main.cpp for the protocol). It counts fields, as our
// contender does. Unlike ours, it neither checks UTF-8 nor undoubles quotes.

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <zsv.h>

enum { fast_engine = 3 };

struct tally {
    zsv_parser parser;
    size_t fields;
};

static void count_row(void* context) {
    struct tally* so_far = context;
    so_far->fields += zsv_cell_count(so_far->parser);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void count_fields(const char* path) {
    const double start = now();
    struct tally so_far = {0};
    struct zsv_opts options = {
        .row_handler = count_row, .ctx = &so_far, .stream = fopen(path, "rb"), .scan_engine = fast_engine};
    if (options.stream == NULL) {
        puts("{\"error\":\"cannot open the file\"}");
        return;
    }
    so_far.parser = zsv_new(&options);
    while (zsv_parse_more(so_far.parser) == zsv_status_ok) {}
    zsv_finish(so_far.parser);
    zsv_delete(so_far.parser);
    fclose(options.stream);
    printf("{\"value\":%.9f,\"answer\":\"%zu\"}\n", now() - start, so_far.fields);
}

int main(void) {
    static const char key[] = "\tfile=";
    for (char line[8192]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
        char* const word = strstr(line, key);
        if (word == NULL) return 1;
        count_fields(strtok(word + strlen(key), "\t\n"));
    }
    return 0;
}
