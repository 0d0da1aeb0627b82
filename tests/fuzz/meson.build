# With -Dfuzzers=true these are libFuzzer programs. Otherwise they run the seeds, as tests.
fuzz_targets = {
  'glsl': {
    'sources': files('glsl_fuzzer.cpp', '../../src/tools/compile/input.cpp'),
    'dependencies': [dep_glsl, dep_spirv, dependency('SPIRV-Tools')],
  },
  'nir': {'sources': files('nir_fuzzer.cpp'), 'dependencies': [dep_nir]},
}

foreach name, target : fuzz_targets
  fuzzer = executable(
    name + '_fuzzer',
    target['sources'],
    get_option('fuzzers') ? [] : files('replay.cpp'),
    dependencies: target['dependencies'],
    link_args: get_option('fuzzers') ? ['-fsanitize=fuzzer'] : [],
    override_options: test_options,
  )
  seeds = meson.current_source_dir() / 'seeds' / name
  test(name + '-seeds', fuzzer, args: (get_option('fuzzers') ? ['-runs=0'] : []) + [seeds])
endforeach
