sources += files('line.c', 'moments.c', 'places.c', 'york.c')
kernel_sources += files('york_kernels.c')
