gl_test_sources += files('ordering_test.cpp')
