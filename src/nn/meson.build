sources += files(
  'gates.c',
  'perceptron.c',
  'scalar_graph.c',
)
