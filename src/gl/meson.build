gl_sources = files(
  'api/dispatch.cpp',
  'api/features.cpp',
  'buffer/bindings.cpp',
  'buffer/storage.cpp',
  'context.cpp',
  'debug/labels.cpp',
  'debug/log.cpp',
  'device.cpp',
  'draw/compute.cpp',
  'draw/derive.cpp',
  'draw/draw.cpp',
  'draw/rewrite.cpp',
  'drawable.cpp',
  'feedback/feedback.cpp',
  'object.cpp',
  'query/query.cpp',
  'query/sync.cpp',
  'state/blend.cpp',
  'state/depth_stencil.cpp',
  'state/enable.cpp',
  'state/get.cpp',
  'state/limits.cpp',
  'state/raster.cpp',
  'state/writer.cpp',
  'unbound_hooks.cpp',
  'vertex/attributes.cpp',
  'vertex/vertex_array.cpp',
)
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
