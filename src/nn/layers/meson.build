real_kernel_sources += files(
  'activation_kernels.c',
  'affine_kernels.c',
  'arithmetic_kernels.c',
  'batch_norm_kernels.c',
  'conv_kernels.c',
  'conv_pooled_kernels.c',
  'conv_winograd_kernels.c',
  'input_kernels.c',
  'loss_kernels.c',
  'own_kernels.c',
  'pool_kernels.c',
)
