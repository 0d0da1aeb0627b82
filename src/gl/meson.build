gl_sources = files(
  'api/arguments.cpp',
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
  'draw/float_targets.cpp',
  'draw/kept_arrays.cpp',
  'draw/kept_lists.cpp',
  'draw/primitive_stages.cpp',
  'draw/rewrite.cpp',
  'draw/route.cpp',
  'draw/shaded.cpp',
  'draw/staged.cpp',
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
  'vertex/attributes.cpp',
  'vertex/vertex_array.cpp',
)
gl_deps = [dep_pipe, dep_aux, dep_glsl, dependency('gl').partial_dependency(includes: true)]

subdir('api')
subdir('texture')
subdir('framebuffer')
subdir('pixel')
subdir('program')
subdir('legacy')
subdir('variant')

dep_gl = declare_dependency(
  link_with: static_library('gl', gl_sources, dependencies: gl_deps),
  sources: gl_api[0],
  dependencies: gl_deps,
)
