oracle_deps = [dep_glsl, dependency('egl'), dependency('glesv2')]
oracle_library = static_library(
  'oracle',
  files('driver.cpp', 'expressions.cpp', 'generator.cpp', 'oracle.cpp'),
  dependencies: oracle_deps,
  override_options: test_options,
)
back_end_checks = static_library(
  'back_end_checks',
  'back_end.cpp',
  dependencies: [dep_glsl, dep_gtest],
  override_options: test_options,
)
executable('oracle', 'main.cpp', link_with: oracle_library, dependencies: oracle_deps, override_options: test_options)

test(
  'oracle',
  executable(
    'oracle_test',
    'oracle_test.cpp',
    link_with: oracle_library,
    dependencies: [oracle_deps, dep_gtest],
    override_options: test_options,
  ),
  env: tepui_env,
  depends: tepui_libraries,
  protocol: 'gtest',
  timeout: 600,
)
