radeon_files = files(
  'bindings.cpp',
  'chip.cpp',
  'commands.cpp',
  'connection.cpp',
  'context.cpp',
  'copy_programs.cpp',
  'descriptors.cpp',
  'discovery.cpp',
  'draw.cpp',
  'fixed_function.cpp',
  'formats.cpp',
  'layout.cpp',
  'memory.cpp',
  'pipeline.cpp',
  'preamble.cpp',
  'program.cpp',
  'query.cpp',
  'queue.cpp',
  'recorder.cpp',
  'sampler.cpp',
  'screen.cpp',
  'sharing.cpp',
  'stream_output.cpp',
  'targets.cpp',
  'texture.cpp',
  'texture_transfer.cpp',
)
radeon_deps = [dep_native, dep_amd_hw, dep_amd_compiler, dependency('libdrm_amdgpu')]

dep_radeon = declare_dependency(
  link_with: static_library('radeon', radeon_files, dependencies: radeon_deps),
  dependencies: radeon_deps,
)
