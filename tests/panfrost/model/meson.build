mali_fixture = static_library(
  'mali_fixture',
  'fixture.cpp',
  dependencies: [dep_mali_sim, dep_gtest],
  override_options: test_options,
)

test(
  'mali-model',
  executable(
    'model_test',
    files('encoding_test.cpp', 'frame_test.cpp', 'shader_test.cpp'),
    link_with: mali_fixture,
    dependencies: [dep_mali_sim, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)

test(
  'mali-node',
  sim_command,
  args: [
    '--gpu=mali-t860',
    '--delay=600',
    '--',
    executable(
      'node_test',
      'node_test.cpp',
      dependencies: [dep_mali_hw, dep_gtest, dependency('libdrm')],
      override_options: test_options,
    ),
  ],
  protocol: 'gtest',
)

test(
  'mali-mesa',
  system_python,
  args: files('test_mesa.py'),
  env: tools_env,
  depends: [tepui_command, sim_command],
  suite: 'programs',
  timeout: 200,
)
