aux_files = []
foreach name : ['index_rewrite.cpp', 'vertex_rewrite.cpp']
  if fs.exists(name)
    aux_files += files(name)
  endif
endforeach
aux_deps = [dep_pipe]
dep_aux = declare_dependency(
  link_with: aux_files.length() > 0 ? static_library('aux', aux_files, dependencies: aux_deps) : [],
  dependencies: aux_deps,
)
