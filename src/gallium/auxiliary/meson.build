aux_files = files('blit_programs.cpp', 'blitter.cpp', 'range_allocator.cpp')
foreach name : ['index_rewrite.cpp', 'vertex_rewrite.cpp']
  if fs.exists(name)
    aux_files += files(name)
  endif
endforeach
aux_deps = [dep_pipe, dep_nir]
dep_aux = declare_dependency(
  link_with: static_library('aux', aux_files, dependencies: aux_deps),
  dependencies: aux_deps,
)
