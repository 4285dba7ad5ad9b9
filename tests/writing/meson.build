suites += {'writing': files('flow.cpp', 'making.cpp', 'printers.cpp', 'round_trip.cpp', 'segments.cpp', 'spelling.cpp')}
scripts += ['convert', 'head']
