sources += files('discrete.c', 'gaussians.c')
kernel_sources += files('divergence_kernels.c')
