format_files = files(
  'astc_sequence.cpp',
  'convert.cpp',
  'decode.cpp',
  'decode_astc.cpp',
  'decode_bc.cpp',
  'decode_etc.cpp',
  'encode.cpp',
  'format.cpp',
  'pack.cpp',
  'vector_rows.cpp',
)

dep_format = declare_dependency(
  link_with: static_library('format', format_files, dependencies: dep_util),
  dependencies: dep_util,
)
