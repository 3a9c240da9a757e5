sources += files('assign.c', 'degenerate.c', 'kmeans.c', 'lloyd.c', 'scaled.c', 'seeding.c')
kernel_sources += files('kmeans_kernels.c')
