test(
  'auxiliary',
  executable(
    'auxiliary_test',
    'range_allocator_test.cpp',
    dependencies: [dep_aux, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
