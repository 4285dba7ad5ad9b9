subdir('read')
subdir('resume')
subdir('rows')
subdir('write')
