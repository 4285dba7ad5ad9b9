parse_sources += files('csv_format.cpp')
foreach room : ['scan', 'layout', 'convert', 'write']
  subdir(room)
endforeach
