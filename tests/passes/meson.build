test(
  'passes',
  executable(
    'passes_test',
    'cases_test.cpp',
    'limits_test.cpp',
    'ranges_test.cpp',
    cpp_args: '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
    dependencies: [dep_nir, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
