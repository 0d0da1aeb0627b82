gl_test_sources = files('fixture.cpp')
foreach topic : ['core', 'texture', 'program']
  if fs.exists(topic / 'meson.build')
    subdir(topic)
  endif
endforeach

if is_variable('tepui_env')
  test(
    'gl',
    executable(
      'gl_test',
      gl_test_sources,
      include_directories: inc_tests,
      dependencies: [dep_gtest, dependency('egl'), dependency('glesv2'), dependency('threads')],
      override_options: test_options,
    ),
    env: tepui_env,
    depends: tepui_libraries,
    protocol: 'gtest',
    timeout: 300,
  )
endif
