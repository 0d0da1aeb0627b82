drm_files = files('fourcc.cpp', 'render_node.cpp', 'sync_file.cpp', 'sync_object.cpp')
drm_deps = [dep_format, dep_util, dependency('libdrm')]
dep_drm = declare_dependency(
  link_with: static_library('tepui_drm', drm_files, dependencies: drm_deps),
  dependencies: drm_deps,
)
