sources += files(
  'apply.c',
  'check.c',
  'data.c',
  'fit.c',
  'model.c',
  'moves.c',
  'pass.c',
  'search.c',
  'starts.c',
  'verdict.c',
)
kernel_sources += files('gap_kernels.c', 'pass_kernels.c')
