# Without libFuzzer the targets are only compiled, so that they cannot fall behind.
fuzz_targets = static_library('fuzz-targets', 'files.c', 'main.c', 'typed.c',
  include_directories: public_include)
if get_option('fuzz')
  executable('kobai-fuzz', link_whole: fuzz_targets, link_with: libkobai.get_static_lib(),
             link_args: '-fsanitize=fuzzer', dependencies: library_deps)
endif
