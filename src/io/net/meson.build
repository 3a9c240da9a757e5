sources += files('images.c', 'network.c', 'predictor.c', 'state.c', 'weights.c')
