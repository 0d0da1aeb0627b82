dep_spirv_headers = dependency('SPIRV-Headers').partial_dependency(includes: true)

dep_spirv = declare_dependency(
  link_with: static_library(
    'spirv',
    files(
      'alu.cpp',
      'flow.cpp',
      'interface.cpp',
      'memory.cpp',
      'module.cpp',
      'obstacle.cpp',
      'texture.cpp',
      'translate.cpp',
    ),
    cpp_args: inlining_args,
    dependencies: [dep_nir, dep_spirv_headers],
  ),
  dependencies: dep_nir,
)
