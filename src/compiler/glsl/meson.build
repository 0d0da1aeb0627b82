glsl_sources = []
subdir('preprocessor')
subdir('builtins')
subdir('parser')
subdir('linker')

dep_glsl = declare_dependency(
  link_with: static_library('glsl', glsl_sources, cpp_args: inlining_args, dependencies: dep_nir),
  dependencies: dep_nir,
)
