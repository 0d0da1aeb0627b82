# Each folder makes a static library and a `dep_NAME` for it. The order is the order of dependence.
inc_src = include_directories('.')

foreach folder : [
  'util',
  'format',
  'compiler/nir',
  'compiler/glsl',
  'compiler/spirv',
  'amd/hw',
  'sim',
  'amd/sim',
  'gallium',
  'gl',
  'wsi',
  'egl',
  'tools',
]
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
