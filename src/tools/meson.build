subdir('compile')

# It loads Tepui as any program does.
selftest_steps = executable(
  'tepui-selftest',
  'selftest_steps.cpp',
  dependencies: [dependency('egl'), dependency('glesv2')],
  link_args: '-Wl,--gc-sections',
  install: true,
  install_dir: private_dir,
)
install_man('tepui.1')
install_data('completion.bash', rename: 'tepui', install_dir: get_option('datadir') / 'bash-completion/completions')

tepui_command = executable(
  'tepui',
  files('info.cpp', 'main.cpp', 'run.cpp', 'selftest.cpp'),
  link_depends: selftest_steps,
  cpp_args: [
    '-DTEPUI_DRIVERS="@0@"'.format(','.join(gallium_drivers)),
    '-DTEPUI_BIN_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
    '-DTEPUI_PRIVATE_DIR="@0@"'.format(get_option('prefix') / private_dir),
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
  install_dir: private_dir,
)
