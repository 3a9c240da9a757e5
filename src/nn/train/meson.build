sources += files(
  'augment.c',
  'autoencoder.c',
  'dataset.c',
  'feed.c',
  'objective.c',
  'options.c',
  'predict.c',
  'predictor.c',
  'scaling.c',
  'state.c',
  'train.c',
)
