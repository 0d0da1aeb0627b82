glsl_sources += files(
  'blocks.cpp',
  'feedback.cpp',
  'limits.cpp',
  'link.cpp',
  'linker.cpp',
  'locations.cpp',
  'matching.cpp',
  'merge.cpp',
  'serialize.cpp',
  'uniforms.cpp',
  'varyings.cpp',
)
