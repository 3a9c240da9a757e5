sources += files('assign.c', 'degenerate.c', 'kmeans.c', 'lloyd.c', 'seeding.c')
kernel_sources += files('kmeans_kernels.c')
