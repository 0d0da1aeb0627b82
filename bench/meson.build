# What bin/bench runs. These link to no part of Tepui, so that any stack can run them.
executable(
  'gl_bench',
  files('compiles.cpp', 'draws.cpp', 'harness.cpp', 'legacy.cpp', 'objects.cpp', 'scene.cpp', 'transfers.cpp'),
  dependencies: [dependency('egl'), dependency('glesv2')],
)
executable(
  'swaps',
  'swaps.cpp',
  dependencies: [dependency('egl'), dependency('glesv2'), dependency('gbm'), dependency('xcb')],
)
executable('vulkan_start', 'vulkan_start.cpp', dependencies: dependency('vulkan'))
shared_module(
  'null_vulkan',
  'null_vulkan.cpp',
  dependencies: dependency('vulkan').partial_dependency(includes: true),
)

# The compiler alone, on shaders of growing size.
executable('compiler_scaling', 'scaling.cpp', dependencies: [dep_glsl, dep_spirv])
