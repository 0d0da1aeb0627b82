llvm_oracle = static_library(
  'llvm_oracle',
  'llvm.cpp',
  dependencies: dep_amd_hw,
  override_options: test_options,
)
executable(
  'compare_dump',
  'compare_dump.cpp',
  dependencies: dep_amd_hw,
  link_with: llvm_oracle,
  override_options: test_options,
)

test(
  'amd-isa',
  executable(
    'isa_test',
    files('arithmetic_test.cpp', 'checks_test.cpp', 'encoding_test.cpp', 'execution_test.cpp', 'fixture.cpp'),
    cpp_args: '-fopenmp-simd',
    dependencies: [dep_amd_sim, dep_gtest],
    link_with: llvm_oracle,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
