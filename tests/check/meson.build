test_sources += files('test_check_command.c', 'test_check_properties.c')
