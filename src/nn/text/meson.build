sources += files('parse.c', 'presets.c', 'spelling.c', 'write.c')
