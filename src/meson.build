# Each folder adds to these lists.
sources = []
kernel_sources = [] # compiled once for each instruction set: see core/dispatch.h
real_kernel_sources = [] # and for each precision too: see core/precision.h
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

kernel_sets = {
  'kernels': {'sources': kernel_sources, 'flags': []},
  'float': {'sources': real_kernel_sources, 'flags': ['-DKB_REAL=float', '-DKB_REAL_BYTES=4']},
  'double': {'sources': real_kernel_sources, 'flags': ['-DKB_REAL=double', '-DKB_REAL_BYTES=8']},
}
# Unrolled and instrumented, the kernels would take an hour to compile, and they parse nothing.
fuzz_flags = get_option('fuzz') ? ['-O0', '-fno-sanitize=fuzzer-no-link,undefined'] : []
kernel_objects = []
foreach level, flags : simd_levels
  foreach name, set : kernel_sets
    kernel_objects += static_library(name + '-' + level, set['sources'],
      c_args: flags + set['flags'] + fuzz_flags + ['-DKB_LEVEL=' + level, '-ffp-contract=fast'],
      include_directories: private_include,
      dependencies: library_deps,
      gnu_symbol_visibility: 'hidden',
      override_options: language,
      pic: true).extract_all_objects(recursive: false)
  endforeach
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
