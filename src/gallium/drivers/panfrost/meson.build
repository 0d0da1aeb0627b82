panfrost_files = files(
  'attributes.cpp',
  'batch.cpp',
  'blend.cpp',
  'blend_shader.cpp',
  'connection.cpp',
  'context.cpp',
  'discovery.cpp',
  'dispatch.cpp',
  'draw.cpp',
  'fixed_function.cpp',
  'formats.cpp',
  'memory.cpp',
  'pass.cpp',
  'preload.cpp',
  'program.cpp',
  'queue.cpp',
  'sampler.cpp',
  'screen.cpp',
  'stage_bindings.cpp',
  'texture.cpp',
  'texture_transfer.cpp',
  'tiling.cpp',
)
panfrost_deps = [dep_native, dep_midgard, dependency('libdrm')]
dep_panfrost = declare_dependency(
  link_with: static_library('panfrost', panfrost_files, dependencies: panfrost_deps),
  dependencies: panfrost_deps,
)
