sources += files('fit.c', 'process.c', 'training.c')
kernel_sources += files('process_kernels.c')
