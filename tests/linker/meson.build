test(
  'linker',
  executable(
    'linker_test',
    files('errors_test.cpp', 'fixture.cpp', 'reflection_test.cpp', 'varyings_test.cpp'),
    include_directories: inc_tests,
    dependencies: [dep_glsl, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
