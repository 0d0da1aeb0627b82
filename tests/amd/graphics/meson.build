test(
  'amd-graphics',
  executable(
    'graphics_test',
    files('../isa/fixture.cpp', 'draw_test.cpp', 'image_test.cpp', 'layout_test.cpp'),
    include_directories: inc_tests,
    dependencies: [dep_amd_sim, dep_gtest],
    link_with: llvm_oracle,
    override_options: test_options,
  ),
  protocol: 'gtest',
)
