sources += files('axes.c', 'lanczos.c', 'model.c', 'pca.c', 'rows.c', 'tall.c', 'whitening.c', 'wide.c')
kernel_sources += files('pass_kernels.c')
