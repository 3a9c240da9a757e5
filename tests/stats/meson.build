test_sources += files(
  'test_moments.c',
)
