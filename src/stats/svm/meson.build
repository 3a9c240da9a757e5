sources += files('decomposition.c', 'dual.c', 'face.c', 'gram.c', 'machine.c', 'predict.c', 'separability.c',
                 'small.c', 'subproblem.c', 'svm.c', 'working_set.c')
kernel_sources += files('svm_kernels.c')
