glsl_sources = []
foreach folder : ['preprocessor', 'builtins', 'parser', 'linker']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

dep_glsl = declare_dependency(
  link_with: static_library('glsl', glsl_sources, dependencies: dep_nir),
  dependencies: dep_nir,
)
