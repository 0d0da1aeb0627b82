amd_sim_files += files(
  'descriptors.cpp',
  'format.cpp',
  'image_unit.cpp',
  'layout.cpp',
  'operands.cpp',
  'sampling.cpp',
  'swizzle.cpp',
)
