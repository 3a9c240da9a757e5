test_sources += files('pages.c', 'test_answers.c', 'test_manual.c', 'test_names.c')
