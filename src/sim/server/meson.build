dep_sim_server = declare_dependency(
  link_with: static_library(
    'sim_server',
    files(
      'call.cpp',
      'command.cpp',
      'exports.cpp',
      'file.cpp',
      'objects.cpp',
      'scheduler.cpp',
      'server.cpp',
      'sync_ioctls.cpp',
    ),
    dependencies: [dep_sim, dep_drm_headers],
  ),
  dependencies: [dep_sim, dep_drm_headers],
)
