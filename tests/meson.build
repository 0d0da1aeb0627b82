dep_gtest = dependency('gtest_main')
inc_tests = include_directories('.')
# Tests are compiled far more often than they are waited for.
test_options = ['optimization=0']

# Any complaint from the Vulkan validation layer fails a test, and no test touches the user's shader cache.
checked_environment = {'TEPUI_DEBUG': 'zink-validate', 'TEPUI_CACHE': 'off'}
add_test_setup('checked', is_default: true, env: checked_environment, timeout_multiplier: 4)
# The suite `programs` runs other projects' programs, which weren't built with the sanitizers.
add_test_setup(
  'sanitize',
  env: checked_environment + {
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    # lavapipe isn't built with TSan, which would take its threads' work for races.
    'TSAN_OPTIONS': 'halt_on_error=1:ignore_noninstrumented_modules=1',
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions=@0@/leaks.supp'.format(meson.current_source_dir()),
  },
  exclude_suites: ['programs'],
  timeout_multiplier: 16,
)

subdir('util')
subdir('format')
subdir('nir')
subdir('passes')
subdir('spirv')
subdir('preprocessor')
subdir('glsl')
subdir('linker')
subdir('raster')
subdir('amd/isa')
subdir('amd/graphics')
subdir('auxiliary')
subdir('gl')
subdir('egl')
subdir('native')
subdir('desktop')
subdir('robustness')
subdir('radeon')
subdir('oracle')
subdir('amd/compiler')
subdir('fuzz')
subdir('tools')
subdir('sim')
subdir('panfrost/model')
subdir('panfrost/compiler')
subdir('panfrost/driver')
subdir('conformance')
subdir('clients')
subdir('project')
