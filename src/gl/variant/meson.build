gl_sources += files(
  'emulate.cpp',
  'fixed_fragment.cpp',
  'fixed_vertex.cpp',
  'key.cpp',
  'state_values.cpp',
  'texture_shapes.cpp',
  'variant.cpp',
)
