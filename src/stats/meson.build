sources += files(
  'moments.c',
  'sample.c',
)
subdir('kmeans')
subdir('process')
subdir('tune')
