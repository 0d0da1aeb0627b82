aux_files = files(
  'blit_programs.cpp',
  'blitter.cpp',
  'index_ranges.cpp',
  'index_rewrite.cpp',
  'plain_varyings.cpp',
  'primitives.cpp',
  'range_allocator.cpp',
  'staged_shaders.cpp',
  'vertex_rewrite.cpp',
  'video_frame.cpp',
)
aux_deps = [dep_pipe, dep_nir]
dep_aux = declare_dependency(
  link_with: static_library('aux', aux_files, dependencies: aux_deps),
  dependencies: aux_deps,
)
