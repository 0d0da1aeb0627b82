amd_sim_files = files('memory.cpp')
amd_sim_libraries = []
subdir('shader')
subdir('image')
subdir('gfx')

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

dep_amd_sim_kernel = declare_dependency(
  link_with: static_library(
    'amd_sim_kernel',
    files(
      'cp/command_processor.cpp',
      'cp/draws.cpp',
      'cp/events.cpp',
      'cp/register_file.cpp',
      'cp/transfers.cpp',
      'kernel/buffers.cpp',
      'kernel/contexts.cpp',
      'kernel/driver.cpp',
      'kernel/submit.cpp',
    ),
    dependencies: [dep_amd_sim, dep_sim_server],
  ),
  dependencies: [dep_amd_sim, dep_sim_server],
)
