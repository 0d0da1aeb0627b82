subdir('compile')

installed_vendor = get_option('prefix') / vendor_dir / '60_tepui.json'
tepui_command = executable(
  'tepui',
  files('info.cpp', 'main.cpp', 'run.cpp'),
  cpp_args: [
    '-DTEPUI_DRIVERS="@0@"'.format(','.join(gallium_drivers)),
    '-DTEPUI_INSTALLED_VENDOR="@0@"'.format(installed_vendor),
    '-DTEPUI_INSTALLED_GLX="@0@"'.format(get_option('prefix') / get_option('libdir') / 'libGLX_tepui.so.0'),
    '-DTEPUI_INSTALLED_SIMULATOR="@0@"'.format(get_option('prefix') / sim_install_dir / 'tepui-sim'),
  ],
  dependencies: [dep_gl, dep_drivers, dep_tool_compile, dependency('CLI11')],
  link_args: '-Wl,--gc-sections',
  install: true,
)

if not get_option('models')
  subdir_done()
endif
sim_command = executable(
  'tepui-sim',
  'sim_main.cpp',
  dependencies: [dep_amd_sim_kernel, dep_mali_sim],
  link_depends: lib_sim_node,
  link_args: '-Wl,--gc-sections',
  install: true,
  install_dir: sim_install_dir,
)
