gl_test_sources += files(
  'framebuffer_test.cpp',
  'helpers.cpp',
  'levels_test.cpp',
  'sampling_test.cpp',
  'sibling_test.cpp',
  'transfer_test.cpp',
)
