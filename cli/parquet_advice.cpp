#include "parquet_advice.hpp"

#include <millrace/io/option_wording.hpp>
#include <millrace/parse/text/escape.hpp>

#include <algorithm>
#include <cctype>

namespace millrace::cli {
namespace {

bool has_parquet_name(std::string name) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return name.ends_with(".parquet") || name.ends_with(".pq");
}

// A JSON string is a Python string too.
std::string python_list(std::span<const std::string> items) {
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ", ") + json_string(item);
    return '[' + list + ']';
}

/// Python takes the text of a flag as it is, except where it wants a list, or the flag was repeated.
std::string python_value(const given_flag& flag) {
    if (flag.option->takes == option_value::words) return python_list(flag.values);
    if (flag.option->takes == option_value::names) {
        read_settings parsed;
        for (const std::string& names : flag.values) find_read_option("columns").set(parsed, names, flag.option->name);
        return python_list(parsed.options.columns);
    }
    if (flag.option->takes == option_value::boolean)
        return flag.option->kind == option_use::on_by_default ? "False" : "True";
    std::string joined;
    for (const std::string& value : flag.values) joined += (joined.empty() ? "" : ",") + value;
    return json_string(joined);
}

std::string python_arguments(const request& asked) {
    std::vector<std::string> files = asked.files;
    std::ranges::replace(files, "-", "/dev/stdin");
    std::string arguments = files.size() == 1 ? json_string(files.front()) : python_list(files);
    for (const given_flag& flag : asked.read_flags) {
        const std::string name{flag.option->name};
        if (name != "date_format" && name != "column_formats" && name != "infer_from_all_rows")
            arguments += ", " + name + '=' + python_value(flag);
    }
    // One flag sets both of these.
    if (!asked.options.date_format.empty()) arguments += ", date_format=" + json_string(asked.options.date_format);
    std::string formats;
    for (const auto& [column, format] : asked.options.column_formats)
        formats += (formats.empty() ? "" : ", ") + json_string(column) + ": " + json_string(format);
    if (!formats.empty()) arguments += ", column_formats={" + formats + '}';
    return arguments + ", infer_from_all_rows=True";
}

} // namespace

void refuse_parquet(const request& asked) {
    if (asked.writing.format != format::automatic || !has_parquet_name(asked.output)) return;
    const std::string program = "import millrace; millrace.write_table(millrace.read_batches(" +
                                python_arguments(asked) + "), " + json_string(asked.output) +
                                (asked.writing.flatten ? ", flatten=True)" : ")");
    throw usage_error{escape_for_terminal(asked.output) +
                      ": the command writes only CSV and JSON Lines; the Python package writes Parquet, with pyarrow: "
                      "python3 -c " +
                      option_wording::literal(program)};
}

} // namespace millrace::cli
