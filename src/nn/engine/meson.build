sources += files(
  'backprop.c',
  'gradient_check.c',
  'job.c',
  'learner.c',
  'plan.c',
)
real_kernel_sources += files('run_kernels.c')
