nir_test_support = static_library(
  'nir_test_support',
  'random_program.cpp',
  include_directories: inc_tests,
  dependencies: dep_nir,
  override_options: test_options,
)
dep_nir_test = declare_dependency(link_with: nir_test_support, include_directories: inc_tests, dependencies: [dep_nir, dep_gtest])

test(
  'nir',
  executable(
    'nir_test',
    files('arithmetic_test.cpp', 'builder_test.cpp', 'text_test.cpp'),
    dependencies: dep_nir_test,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
