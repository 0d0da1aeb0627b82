nir_sources += files(
  'contents.cpp',
  'derefs.cpp',
  'loops.cpp',
  'offsets.cpp',
  'ranges.cpp',
  'regions.cpp',
  'trip_count.cpp',
  'uniform_expressions.cpp',
  'variable_uses.cpp',
)
