test_sources += files(
  'test_kmeans.c',
  'test_moments.c',
)
