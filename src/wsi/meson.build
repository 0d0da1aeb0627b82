wsi_deps = [
  dep_pipe,
  dependency('wayland-client'),
  dependency('wayland-egl-backend'),
  dependency('xcb'),
  dependency('xcb-xfixes'),
  dependency('x11-xcb'),
]
dep_wsi = declare_dependency(
  link_with: static_library('wsi', 'wayland/wayland.cpp', 'x11/x11.cpp', dependencies: wsi_deps),
  dependencies: wsi_deps,
)
