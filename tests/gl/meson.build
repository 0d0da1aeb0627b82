gl_test_sources = files('fixture.cpp')
subdir('core')
subdir('texture')
subdir('program')
subdir('ordering')

test(
  'gl-feature-table',
  python,
  args: ['-B', files('../../src/gl/api/document.py'), '--check'],
)

gl_test = executable(
  'gl_test',
  gl_test_sources,
  include_directories: inc_tests,
  dependencies: [dep_gtest, dependency('egl'), dependency('glesv2'), dependency('threads')],
  override_options: test_options,
)
fallback_env = tepui_env
fallback_env.append('TEPUI_DEBUG', 'zink-minimal', separator: ',')
foreach name, env : {'gl': tepui_env, 'gl-fallbacks': fallback_env}
  test(name, gl_test, env: env, depends: tepui_libraries, protocol: 'gtest', timeout: 300)
endforeach
