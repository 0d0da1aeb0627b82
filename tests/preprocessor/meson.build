test(
  'preprocessor',
  executable(
    'preprocessor_test',
    files('builtins_test.cpp', 'preprocessor_test.cpp'),
    dependencies: [dep_glsl, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
