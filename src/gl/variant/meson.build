gl_sources += files(
  'buffer_texels.cpp',
  'emulate.cpp',
  'fixed_fragment.cpp',
  'fixed_vertex.cpp',
  'key.cpp',
  'outlines.cpp',
  'route_choice.cpp',
  'state_values.cpp',
  'texture_shapes.cpp',
  'variant.cpp',
)
