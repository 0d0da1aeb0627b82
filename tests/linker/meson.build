test(
  'linker',
  executable(
    'linker_test',
    files('errors_test.cpp', 'fixture.cpp', 'piglit_test.cpp', 'reflection_test.cpp', 'varyings_test.cpp'),
    cpp_args: [
      '-DPIGLIT_FOLDER="@0@"'.format(piglit_folder),
      '-DPIGLIT_MISSES="@0@"'.format(meson.current_source_dir() / 'piglit-misses.txt'),
    ],
    include_directories: inc_tests,
    dependencies: [dep_glsl, dep_tool_compile, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
  timeout: 300,
)
