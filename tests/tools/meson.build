test(
  'compile-command',
  executable(
    'compile_test',
    'compile_test.cpp',
    dependencies: [dep_tool_compile, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
