amd_sim_files = files('memory.cpp')
amd_sim_libraries = []
foreach folder : ['shader', 'image', 'gfx']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

dep_amd_sim = declare_dependency(
  link_with: static_library(
    'amd_sim',
    amd_sim_files,
    dependencies: [dep_sim, dep_amd_hw],
    link_with: amd_sim_libraries,
    override_options: sim_options,
  ),
  dependencies: [dep_sim, dep_amd_hw],
)
