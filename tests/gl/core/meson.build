gl_test_sources += files(
  'buffer_test.cpp',
  'compute_test.cpp',
  'debug_test.cpp',
  'draw_test.cpp',
  'query_test.cpp',
  'state_test.cpp',
  'vertex_test.cpp',
)
