gl_sources = files('object.cpp')
gl_deps = [dep_pipe, dep_aux, dependency('glesv2').partial_dependency(includes: true)]
gl_deps += get_variable('dep_glsl', [])

foreach folder : ['api', 'texture', 'framebuffer', 'pixel', 'program']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

dep_gl = declare_dependency(
  link_whole: static_library('gl', gl_sources, dependencies: gl_deps),
  sources: gl_api[0],
  dependencies: gl_deps,
)
