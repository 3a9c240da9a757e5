sources += files('bayesian.c', 'space.c', 'tune.c')
