test('conformance-runner', system_python, args: files('test_runner.py'), env: tools_env)
test(
  'piglit-es',
  files('../../bin/conformance'),
  args: ['piglit-es', '--server', 'x11'],
  env: tools_env,
  depends: [tepui_libraries, tepui_command],
  suite: 'programs',
  is_parallel: false,
  timeout: 200,
)
