nir_sources = files(
  'builder.cpp',
  'builder_flow.cpp',
  'compact.cpp',
  'evaluate.cpp',
  'gather_info.cpp',
  'interpret.cpp',
  'interpret_memory.cpp',
  'output_replay.cpp',
  'parse.cpp',
  'print.cpp',
  'replay.cpp',
  'rules.cpp',
  'scanner.cpp',
  'serialize.cpp',
  'shader.cpp',
  'type.cpp',
  'validate.cpp',
)

subdir('analysis')
subdir('passes')

lib_nir = static_library('nir', nir_sources, cpp_args: inlining_args, dependencies: dep_util)
dep_nir = declare_dependency(link_with: lib_nir, dependencies: dep_util)
