sources += files(
  'moments.c',
  'sample.c',
)
kernel_sources += files('moment_kernels.c')
subdir('kmeans')
subdir('pca')
subdir('process')
subdir('tune')
subdir('svm')
