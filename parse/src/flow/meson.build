subdir('read')
subdir('write')
