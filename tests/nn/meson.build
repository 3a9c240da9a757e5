test_sources += files(
  'test_perceptron.c',
)
