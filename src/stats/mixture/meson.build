sources += files(
  'apply.c',
  'check.c',
  'data.c',
  'fit.c',
  'missing.c',
  'model.c',
  'moves.c',
  'pass.c',
  'search.c',
  'starts.c',
  'verdict.c',
)
kernel_sources += files('pass_kernels.c')
