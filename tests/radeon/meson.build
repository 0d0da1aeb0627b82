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
frames = executable(
  'frames',
  'frames.cpp',
  dependencies: [dependency('egl'), dependency('glesv2')],
  override_options: test_options,
)

radeon_env = tools_env
radeon_env.set('TEPUI_DRIVER', 'radeon')
staging_env = radeon_env
staging_env.append('TEPUI_DEBUG', 'radeon-small-bar', separator: ',')
radeon_depends = [tepui_libraries, tepui_command, sim_command]

# Jobs are held back for a while, so that a missing wait shows.
foreach name, run : {
  'radeon': ['vangogh', radeon_env, radeon_test, '-Injected.*'],
  'radeon-gl': ['vangogh', radeon_env, gl_test, '*'],
  'radeon-gl-staged': ['navi21', staging_env, gl_test, '*'],
  'radeon-egl': ['navi21', radeon_env, egl_test, 'Egl.*:EglThreads.*'],
}
  test(
    name,
    sim_command,
    args: ['--gpu=' + run[0], '--delay=0.02', '--kill-on-fault', '--', run[2], '--gtest_filter=' + run[3]],
    env: run[1],
    depends: radeon_depends,
    protocol: 'gtest',
  )
endforeach

test(
  'radeon-failures',
  system_python,
  args: [files('test_failures.py'), radeon_test],
  env: radeon_env,
  depends: radeon_depends,
)
test(
  'radeon-against-mesa',
  system_python,
  args: [files('test_against_mesa.py'), frames],
  env: radeon_env,
  depends: radeon_depends,
  suite: 'programs',
  timeout: 100,
)
test(
  'radeon-piglit',
  files('../../bin/conformance'),
  args: ['piglit-es', '--driver=radeon', '--sim=vangogh', '--server=x11', '--sample=4'],
  env: tools_env,
  depends: radeon_depends,
  suite: 'programs',
  is_parallel: false,
  timeout: 200,
)
test(
  'radeon-windows',
  sim_command,
  args: ['--gpu=vangogh', '--kill-on-fault', '--', system_python.full_path(), files('test_windows.py'), egl_test],
  env: radeon_env,
  depends: radeon_depends,
  suite: 'programs',
  timeout: 100,
)
