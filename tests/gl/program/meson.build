gl_test_sources += files('objects_test.cpp', 'pipelines_test.cpp', 'uniforms_test.cpp')
