test(
  'format',
  executable(
    'format_test',
    files('convert_test.cpp', 'decode_test.cpp', 'format_test.cpp'),
    dependencies: [dep_format, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
