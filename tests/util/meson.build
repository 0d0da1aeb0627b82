test_files = files('util_test.cpp')
foreach name : ['disk_cache_test.cpp', 'arena_test.cpp']
  if fs.exists(name)
    test_files += files(name)
  endif
endforeach
test(
  'util',
  executable('util_test', test_files, dependencies: [dep_util, dep_gtest], override_options: test_options),
  protocol: 'gtest',
)
