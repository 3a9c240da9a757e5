sources += files(
  'moments.c',
  'sample.c',
)
