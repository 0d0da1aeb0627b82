dep_gtest = dependency('gtest_main')
inc_tests = include_directories('.')
# Tests are compiled far more often than they are waited for.
test_options = ['optimization=0']

foreach folder : [
  'util',
  'format',
  'nir',
  'passes',
  'spirv',
  'preprocessor',
  'glsl',
  'linker',
  'gl',
  'egl',
  'zink',
  'oracle',
  'fuzz',
  'tools',
  'conformance',
  'clients',
  'project',
]
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
