test(
  'amd-compiler',
  executable(
    'compiler_test',
    files('arithmetic_test.cpp', 'code_test.cpp', 'limits_test.cpp', 'oracle_test.cpp', 'run.cpp'),
    dependencies: [dep_amd_compiler, dep_amd_sim, dep_glsl, dep_nir_test],
    link_with: [back_end_checks, llvm_oracle, oracle_library],
    override_options: test_options,
  ),
  protocol: 'gtest',
  timeout: 120,
)
