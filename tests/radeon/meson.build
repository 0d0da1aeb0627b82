if 'radeon' not in gallium_drivers
  subdir_done()
endif
staging_env = tools_env
staging_env.append('TEPUI_DEBUG', 'radeon-small-bar', separator: ',')
test(
  'radeon-gl-staged',
  sim_command,
  args: ['--gpu=navi21', strict_sim, gl_test],
  env: staging_env,
  depends: native_depends,
  protocol: 'gtest',
)
test(
  'radeon-against-mesa',
  system_python,
  args: [files('test_against_mesa.py'), frames],
  env: tools_env,
  depends: native_depends,
  suite: 'programs',
  timeout: 100,
)
