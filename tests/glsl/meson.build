piglit_folder = '/usr/lib' / run_command(cpp.cmd_array(), '-print-multiarch', check: true).stdout().strip() / 'piglit'
test(
  'glsl',
  executable(
    'glsl_test',
    files('diagnostics_test.cpp', 'execution_test.cpp', 'limits_test.cpp', 'piglit_test.cpp'),
    cpp_args: [
      '-DPIGLIT_FOLDER="@0@"'.format(piglit_folder),
      '-DPIGLIT_MISSES="@0@"'.format(meson.current_source_dir() / 'piglit-misses.txt'),
    ],
    dependencies: [dep_glsl, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
  timeout: 300,
)
