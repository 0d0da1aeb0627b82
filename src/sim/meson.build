# A model is slow enough when optimised, so it always is.
sim_options = ['optimization=2']
if get_option('b_sanitize') != 'none'
  sim_options = []
endif

sim_files = files('fault.cpp', 'stats.cpp', 'watchdog.cpp')
sim_files += files(
  'blend/blender.cpp',
  'blend/depth_stencil.cpp',
  'raster/clipper.cpp',
  'raster/coverage.cpp',
  'raster/rasterizer.cpp',
  'sampler/cube.cpp',
  'sampler/sampler.cpp',
  'sampler/texture.cpp',
  'texel/blocks.cpp',
  'texel/bptc.cpp',
  'texel/codec.cpp',
  'texel/etc.cpp',
)

dep_sim = declare_dependency(
  link_with: static_library('sim', sim_files, dependencies: dep_util, override_options: sim_options),
  dependencies: dep_util,
)

dep_drm_headers = dependency('libdrm').partial_dependency(compile_args: true, includes: true)
subdir('node')
subdir('server')
