test_sources += files('test_array.c', 'test_npy.c', 'test_number.c', 'test_output.c', 'test_table.c')
test_sources += files('test_matrix_market.c')
test_sources += files('test_idx.c', 'test_image.c', 'test_safetensors.c')
test_sources += files('test_sample.c')
