subdir('read')
subdir('rows')
subdir('write')
