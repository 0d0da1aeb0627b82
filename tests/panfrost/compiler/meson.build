test(
  'midgard',
  executable(
    'midgard_test',
    files('compute_test.cpp', 'fragment_test.cpp', 'graphics_test.cpp', 'launcher.cpp'),
    include_directories: inc_tests,
    dependencies: [dep_midgard, dep_mali_sim, dep_glsl, dep_gtest],
    link_with: [back_end_checks, mali_fixture, oracle_library],
    override_options: test_options,
  ),
  protocol: 'gtest',
  timeout: 120,
)
