test(
  'spirv',
  executable(
    'spirv_test',
    'spirv_test.cpp',
    dependencies: [dep_spirv, dep_nir_test, dependency('SPIRV-Tools')],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
