gl_sources += files(
  'client_pixels.cpp',
  'conversion.cpp',
  'layout.cpp',
  'operations.cpp',
  'plain_transfer.cpp',
  'read_pixels.cpp',
  'relay.cpp',
  'store.cpp',
  'transfer.cpp',
)
