if 'panfrost' not in gallium_drivers
  subdir_done()
endif
test(
  'panfrost-parts',
  executable(
    'parts_test',
    files('numbers_test.cpp', 'tiling_test.cpp'),
    dependencies: [dep_panfrost, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
test(
  'panfrost-gl-t820',
  sim_command,
  args: ['--gpu=mali-t820', strict_sim, gl_test],
  env: tools_env,
  depends: native_depends,
  protocol: 'gtest',
)
passes = executable(
  'passes',
  files('../../gl/fixture.cpp', 'passes.cpp'),
  include_directories: inc_tests,
  dependencies: [dep_gtest, dependency('egl'), dependency('glesv2')],
  override_options: test_options,
)
test('panfrost-tiles', system_python, args: [files('test_tiles.py'), passes], env: tools_env, depends: native_depends)
test(
  'panfrost-transfers',
  sim_command,
  args: [
    '--gpu=mali-t860',
    strict_sim,
    executable(
      'transfers_test',
      files('../../gl/fixture.cpp', 'transfers_test.cpp'),
      include_directories: inc_tests,
      dependencies: [dep_gtest, dependency('egl'), dependency('glesv2')],
      override_options: test_options,
    ),
  ],
  env: tools_env,
  depends: native_depends,
  protocol: 'gtest',
)
test(
  'panfrost-against-mesa',
  system_python,
  args: [files('test_against_mesa.py'), frames],
  env: tools_env,
  depends: native_depends,
  suite: 'programs',
  timeout: 100,
)
