# Debian's own, which has Debian's Python packages.
system_python = find_program('/usr/bin/python3')
# For tests that use the Python of tools/ too.
tools_env = tepui_env
tools_env.set('PYTHONPATH', meson.project_source_root() / 'tools')
tools_env.set('TEPUI_BUILD', meson.project_build_root())

egl_test = executable(
  'egl_test',
  files(
    '../gl/fixture.cpp',
    'objects_test.cpp',
    'threads_test.cpp',
    'vulkan_test.cpp',
    'wayland_test.cpp',
    'x11_test.cpp',
  ),
  include_directories: inc_tests,
  dependencies: [
    dep_gtest,
    dependency('egl'),
    dependency('glesv2'),
    dependency('vulkan').partial_dependency(includes: true),
    dependency('wayland-egl'),
    dependency('x11-xcb'),
  ],
  export_dynamic: true,
  override_options: test_options,
)
test('egl', egl_test, args: '--gtest_filter=Egl*', env: tepui_env, depends: tepui_libraries, protocol: 'gtest')

copying_env = tools_env
copying_env.append('TEPUI_DEBUG', 'x11-copy', separator: ',')
no_wayland_env = tools_env
no_wayland_env.set('LOADER_LACKS', 'VK_KHR_wayland_surface')
foreach name, setup : {
  'egl-wayland': ['wayland', 'Wayland.*', tools_env],
  'egl-x11': ['x11', 'X11.*', tools_env],
  'egl-x11-copying': ['x11', 'X11.*', copying_env],
  'egl-x11-without-wayland': ['x11', 'X11.FramesArrive*', no_wayland_env],
}
  test(
    name,
    system_python,
    args: [files('with_server.py'), setup[0], egl_test, '--gtest_filter=' + setup[1]],
    env: setup[2],
    depends: tepui_libraries,
    protocol: 'gtest',
  )
endforeach

test(
  'egl-unloading',
  executable(
    'unloading_test',
    'unloading_test.cpp',
    dependencies: [dep_gtest, dependency('egl').partial_dependency(includes: true)],
    override_options: test_options,
  ),
  env: tepui_env,
  depends: tepui_libraries,
  protocol: 'gtest',
)
