gl_sources += files(
  'attach.cpp',
  'binding.cpp',
  'blit.cpp',
  'clear.cpp',
  'framebuffer.cpp',
  'queries.cpp',
  'read_source.cpp',
  'renderbuffer.cpp',
)
