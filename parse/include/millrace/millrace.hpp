#pragma once

// Includes all three libraries, except the bridges to Boost: <millrace/io/asio.hpp> and <millrace/describe.hpp>.

#include <millrace/io.hpp>
#include <millrace/io/option_wording.hpp>
#include <millrace/io/sink.hpp>
#include <millrace/io/source.hpp>
#include <millrace/parse/memory/buffer.hpp>
#include <millrace/parse/memory/jagged_array.hpp>
#include <millrace/parse/named_options.hpp>
#include <millrace/parse/read/fold.hpp>
#include <millrace/parse/read/line_reader.hpp>
#include <millrace/parse/read/loader.hpp>
#include <millrace/parse/read/parse_file.hpp>
#include <millrace/parse/read/read_rows.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/read/read_text.hpp>
#include <millrace/parse/read/split_points.hpp>
#include <millrace/parse/table/arrow.hpp>
#include <millrace/parse/table/batch_builder.hpp>
#include <millrace/parse/table/display.hpp>
#include <millrace/parse/table/from_arrow.hpp>
#include <millrace/parse/table/statistics.hpp>
#include <millrace/parse/text/base64.hpp>
#include <millrace/parse/text/escape.hpp>
#include <millrace/parse/text/natural_less.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/split.hpp>
#include <millrace/parse/text/strip.hpp>
#include <millrace/parse/write/segment_writer.hpp>
#include <millrace/parse/write/write_records.hpp>
#include <millrace/parse/write/write_rows.hpp>
#include <millrace/parse/write/write_table.hpp>
