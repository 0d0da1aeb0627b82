gl_sources += files(
  'client_pixels.cpp',
  'read_pixels.cpp',
  'store.cpp',
  'transfer.cpp',
)
