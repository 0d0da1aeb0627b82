drm_deps = [dep_util, dependency('libdrm')]
dep_drm = declare_dependency(
  link_with: static_library('tepui_drm', 'render_node.cpp', 'sync_object.cpp', dependencies: drm_deps),
  dependencies: drm_deps,
)
