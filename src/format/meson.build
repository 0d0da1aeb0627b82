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
  'transcode.cpp',
  'vector_rows.cpp',
  'word_loops.cpp',
)

# For the transcoder's loops, whose lengths aren't known.
vectorizing_args = cpp.get_supported_arguments('-fvect-cost-model=dynamic', '-fno-trapping-math')

dep_format = declare_dependency(
  link_with: static_library('format', format_files, cpp_args: vectorizing_args, dependencies: dep_util),
  dependencies: dep_util,
)
