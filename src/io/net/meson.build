sources += files('network.c', 'weights.c')
