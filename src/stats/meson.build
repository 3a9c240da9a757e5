sources += files(
  'moments.c',
  'sample.c',
)
subdir('kmeans')
