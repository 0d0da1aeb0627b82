test(
  'sim',
  executable(
    'sim_test',
    files('command_processor_test.cpp', 'memory_test.cpp'),
    include_directories: inc_tests,
    dependencies: [dep_amd_sim_kernel, dep_gtest, dependency('gmock')],
    override_options: test_options,
  ),
  protocol: 'gtest',
)

node_test = executable(
  'node_test',
  files('client.cpp', 'node_test.cpp'),
  include_directories: inc_tests,
  dependencies: [dep_amd_hw, dep_gtest, dependency('libdrm')],
  override_options: test_options,
)
test(
  'sim-node',
  sim_command,
  args: ['--gpu=vangogh', '--delay=600', '--timeout=0.2', '--', node_test, '--gtest_filter=Node.*'],
  protocol: 'gtest',
)
test('sim-command', python, args: [files('test_command.py'), tepui_command, node_test], depends: sim_command)

test(
  'sim-radeonsi',
  files('../../bin/conformance'),
  args: ['piglit', '--driver=mesa-25.0.7-radeonsi', '--sim=vangogh', '--cases', files('piglit-sample.txt')],
  env: tools_env,
  depends: [tepui_command, sim_command],
  suite: 'programs',
  is_parallel: false,
  timeout: 200,
)
