if 'radeon' not in gallium_drivers
  subdir_done()
endif

radeon_test = executable(
  'radeon_test',
  files('../gl/fixture.cpp', 'batches_test.cpp', 'failures_test.cpp', 'sharing_test.cpp', 'textures_test.cpp'),
  include_directories: [inc_src, inc_tests],
  dependencies: [
    dep_gtest,
    dependency('egl'),
    dependency('glesv2'),
    dependency('libdrm').partial_dependency(compile_args: true),
  ],
  override_options: test_options,
)
