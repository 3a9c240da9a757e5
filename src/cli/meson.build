# The command sees the public headers alone.
kobai = executable('kobai',
  files(
    'arguments.c',
    'by_hand.c',
  'command.c',
  'elimination.c',
  'factor.c',
  'inverse.c',
  'solve.c',
  'subject_to.c',
  'svd.c',
    'fit.c',
    'fit_bands.c',
    'dp.c',
  'dp_returns.c',
    'basis.c',
    'eig.c',
    'eig_general.c',
    'eigenpairs.c',
    'einsum.c',
    'input.c',
    'diff.c',
    'kmeans.c',
    'svm.c',
    'em.c',
    'em_start.c',
    'lp.c',
    'lp_model.c',
    'main.c',
    'match.c',
    'minimize.c',
    'perceptron.c',
    'compare.c',
    'plot.c',
    'pca.c',
    'point.c',
    'qp.c',
  'quadform.c',
    'roots.c',
    'check.c',
    'completion.c',
    'man_page.c',
    'suggest.c',
    'sample.c',
  ),
  include_directories: public_include,
  link_with: libkobai.get_static_lib(),
  dependencies: library_deps,
  override_options: language,
  install: true)
meson.override_find_program('kobai', kobai)

# The command writes these from its own tables.
if meson.can_run_host_binaries()
  data = get_option('datadir')
  foreach file : [
    ['kobai.1', ['--man'], get_option('mandir') / 'man1'],
    ['kobai.bash', ['--completion', 'bash'], data / 'bash-completion/completions'],
    ['_kobai', ['--completion', 'zsh'], data / 'zsh/site-functions'],
    ['kobai.fish', ['--completion', 'fish'], data / 'fish/vendor_completions.d'],
  ]
    custom_target(output: file[0], command: [kobai, file[1]], capture: true, install: true,
                  install_dir: file[2])
  endforeach
endif
