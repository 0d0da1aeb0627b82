test_files = files('disk_cache_test.cpp', 'util_test.cpp')
test(
  'util',
  executable('util_test', test_files, dependencies: [dep_util, dep_gtest], override_options: test_options),
  protocol: 'gtest',
)
