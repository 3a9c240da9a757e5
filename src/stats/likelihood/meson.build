sources += files('gaussian.c', 'information.c', 'maximum.c')
