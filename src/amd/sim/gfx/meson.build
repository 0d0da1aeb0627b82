amd_sim_files += files(
  'color_targets.cpp',
  'depth_target.cpp',
  'geometry_stage.cpp',
  'graphics.cpp',
  'launch.cpp',
  'pixel_inputs.cpp',
  'pixel_stage.cpp',
  'raster_state.cpp',
  'topology.cpp',
  'vertex_stage.cpp',
)
