gl_sources += files(
  'client_pixels.cpp',
  'conversion.cpp',
  'layout.cpp',
  'operations.cpp',
  'read_pixels.cpp',
  'store.cpp',
  'transfer.cpp',
)
