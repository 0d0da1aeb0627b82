# Each folder makes a static library and a `dep_NAME` for it. The order is the order of dependence.
inc_src = include_directories('.')

subdir('util')
subdir('format')
subdir('drm')
subdir('compiler/nir')
subdir('compiler/glsl')
subdir('compiler/spirv')
subdir('amd/hw')
subdir('amd/compiler')
subdir('panfrost/hw')
subdir('panfrost/midgard')
# All but the command itself goes here, where no other program looks.
private_dir = get_option('libdir') / 'tepui'
if get_option('models')
  subdir('sim')
  subdir('amd/sim')
  subdir('panfrost/sim')
endif
subdir('gallium')
subdir('gl')
subdir('wsi')
dep_glvnd = dependency('libglvnd', version: '>= 1.6')
subdir('glx')
subdir('egl')
subdir('tools')
