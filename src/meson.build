# Each folder adds to these three lists.
sources = []
kernel_sources = [] # compiled once for each instruction set: see core/dispatch.h
library_deps = [openblas, lapacke, gsl, gmp, jansson, zlib, png, utf8proc, sleef, umfpack, amd,
                openmp, libm]

subdir('core')
subdir('linalg')
subdir('optim')
subdir('stats')
subdir('nn')
subdir('formula')
subdir('io')
subdir('check')
subdir('report')

simd_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2']
  simd_levels += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw',
                      '-mprefer-vector-width=512'],
  }
endif

kernel_objects = []
foreach level, flags : simd_levels
  kernel_objects += static_library('kernels-' + level, kernel_sources,
    c_args: flags + ['-DKB_LEVEL=' + level, '-ffp-contract=fast'],
    include_directories: private_include,
    dependencies: library_deps,
    gnu_symbol_visibility: 'hidden',
    override_options: language,
    pic: true).extract_all_objects(recursive: false)
endforeach

libkobai = both_libraries('kobai', sources,
  objects: kernel_objects,
  c_args: '-fno-semantic-interposition',
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  override_options: language,
  version: meson.project_version(),
  install: true)

kobai_dep = declare_dependency(link_with: libkobai, include_directories: public_include,
                               dependencies: libm)
meson.override_dependency('kobai', kobai_dep)
import('pkgconfig').generate(libkobai,
  description: 'Linear algebra, optimisation, statistics and networks that show their work',
  libraries: '-lm')

subdir('cli')
