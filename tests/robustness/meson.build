api_folder = meson.project_source_root() / 'src/gl/api'
random_calls = custom_target(
  input: gl_xml,
  output: 'calls.inc',
  command: [python, '-B', files('generate_calls.py'), api_folder, '@INPUT@', '@OUTPUT@'],
  depend_files: files(api_folder / 'features.txt', api_folder / 'calls.py', api_folder / 'registry.py'),
)
robust_options = {'include_directories': inc_tests, 'override_options': test_options}
es_deps = [dep_gtest, dependency('egl'), dependency('glesv2')]
lifetime_test = executable('lifetime_test', '../gl/fixture.cpp', 'lifetime_test.cpp', dependencies: es_deps, kwargs: robust_options)
calls_test = executable(
  'calls_test',
  'calls_test.cpp',
  random_calls,
  dependencies: [dep_gtest, dependency('egl'), dependency('opengl')],
  kwargs: robust_options,
)
robust_tests = {'calls': [calls_test], 'threads': [lifetime_test, '--gtest_filter=Threads.*']}
# The sanitizers have an allocator of their own, and their own things to do at exit.
if get_option('b_sanitize') == 'none'
  robust_tests += {
    'lifetime': [lifetime_test, '--gtest_filter=-Threads.*'],
    'faults': [
      executable('faults_test', '../gl/fixture.cpp', 'faults_test.cpp', dependencies: es_deps, export_dynamic: true, kwargs: robust_options),
    ],
  }
endif

foreach driver, gpu : {'zink': '', 'radeon': 'vangogh', 'panfrost': 'mali-t860'}
  on_gpu = gpu == '' ? [] : [sim_command, '--gpu=' + gpu, '--kill-on-fault', '--']
  # Later seeds draw millions of vertices, which take Mali's model minutes under ASan.
  share = driver == 'panfrost' and get_option('b_sanitize').contains('address') ? ['sh', '-c', 'TEPUI_TEST_PERCENT=${TEPUI_TEST_PERCENT:-2} exec "$@"', 'sh'] : []
  foreach name, command : driver in gallium_drivers ? robust_tests : {}
    test(
      driver + '-' + name,
      find_program('env'),
      # Random calls may mean anything to the validation layer, and its memory is not flat.
      args: ['TEPUI_DEBUG=', 'MESA_SHADER_CACHE_DISABLE=true', 'MALLOC_PERTURB_=0', 'TEPUI_DRIVER=' + driver, share, on_gpu, command],
      env: tepui_env,
      depends: native_depends,
      protocol: 'gtest',
      timeout: 100,
    )
  endforeach
endforeach
