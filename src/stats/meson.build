sources += files(
  'anderson.c',
  'em.c',
  'em_problem.c',
  'moments.c',
  'sample.c',
)
kernel_sources += files('moment_kernels.c')
subdir('kmeans')
subdir('pca')
subdir('mixture')
subdir('process')
subdir('tune')
subdir('svm')
subdir('line')
subdir('likelihood')
subdir('divergence')
