add_languages('c', native: false) # wayland-scanner writes C
protocols = dependency('wayland-protocols', version: '>= 1.24').get_variable('pkgdatadir')
dma_buf_protocol = []
foreach mode, suffix : {'client-header': '.h', 'private-code': '.c'}
  dma_buf_protocol += custom_target(
    input: protocols / 'unstable/linux-dmabuf/linux-dmabuf-unstable-v1.xml',
    output: '@BASENAME@' + suffix,
    command: [find_program('wayland-scanner'), mode, '@INPUT@', '@OUTPUT@'],
  )
endforeach

wsi_files = files(
  'buffer_ring.cpp',
  'gbm/backend.cpp',
  'gbm/buffer.cpp',
  'gbm/surface.cpp',
  'wayland/dma_buf.cpp',
  'wayland/event_queue.cpp',
  'wayland/swapchain.cpp',
  'wayland/wayland.cpp',
  'x11/dri3.cpp',
  'x11/x11.cpp',
)
wsi_deps = [
  dep_drm,
  dep_pipe,
  dependency('gbm').partial_dependency(compile_args: true),
  dependency('wayland-client'),
  dependency('wayland-egl-backend'),
  dependency('xcb'),
  dependency('xcb-dri3'),
  dependency('xcb-present'),
  dependency('xcb-xfixes'),
  dependency('x11-xcb'),
]
dep_wsi = declare_dependency(
  link_with: static_library('wsi', wsi_files, dma_buf_protocol, dependencies: wsi_deps),
  dependencies: wsi_deps,
)
