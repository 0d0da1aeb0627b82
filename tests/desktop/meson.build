desktop_test = executable(
  'desktop_test',
  files(
    'arrays_test.cpp',
    'batching_test.cpp',
    'core_test.cpp',
    'fixture.cpp',
    'legacy_test.cpp',
    'outlines_test.cpp',
    'pixels_test.cpp',
    'primitives_test.cpp',
    'raster_test.cpp',
    'tessellation_test.cpp',
  ),
  include_directories: inc_tests,
  dependencies: [dep_gtest, dependency('egl'), dependency('opengl')],
  override_options: test_options,
)
test('desktop', desktop_test, env: tepui_env, depends: tepui_libraries, protocol: 'gtest')
test('desktop-fallbacks', desktop_test, env: fallback_env, depends: tepui_libraries, protocol: 'gtest')
# Only so does Zink take lavapipe's stipple.
discrete_env = tepui_env
discrete_env.append('TEPUI_DEBUG', 'zink-discrete', separator: ',')
test(
  'desktop-stipple',
  desktop_test,
  args: '--gtest_filter=*Stipple*',
  env: discrete_env,
  depends: tepui_libraries,
  protocol: 'gtest',
)

glx_test = executable(
  'glx_test',
  'glx_test.cpp',
  dependencies: [dep_gtest, dependency('gl'), dependency('x11')],
  override_options: test_options,
)
test(
  'glx',
  system_python,
  args: [files('../egl/with_server.py'), 'x11', files('../../bin/tepui'), 'run', '--', glx_test],
  env: tools_env,
  depends: native_depends,
  protocol: 'gtest',
)

foreach driver, gpus : native_gpus
  if driver in gallium_drivers
    env = tepui_env
    env.set('TEPUI_DRIVER', driver)
    test(
      driver + '-desktop',
      sim_command,
      args: ['--gpu=' + gpus[0], strict_sim, desktop_test],
      env: env,
      depends: native_depends,
      protocol: 'gtest',
    )
  endif
endforeach

foreach driver, gpu : {'zink': [], 'radeon': '--sim=vangogh', 'panfrost': '--sim=mali-t860'}
  test(
    driver + '-piglit-glx',
    files('../../bin/conformance'),
    args: ['piglit-gl', '--server=glx', '--driver=' + driver, gpu, '--cases', files('piglit-sample.txt')],
    env: tools_env,
    depends: native_depends,
    suite: 'programs',
    is_parallel: false,
    timeout: 200,
  )
endforeach
