test_sources += files(
  'test_document.c',
  'test_print_eigen.c',
)
subdir('plot')
