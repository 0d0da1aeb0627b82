glx_deps = [dep_gl, dep_wsi, dep_glvnd, dependency('x11')]
dep_glx = declare_dependency(
  link_whole: static_library(
    'glx',
    files('config.cpp', 'context.cpp', 'drawable.cpp', 'font.cpp', 'screen.cpp', 'vendor.cpp'),
    dependencies: glx_deps,
  ),
  dependencies: glx_deps,
)
