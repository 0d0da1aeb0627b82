# The core library holds the whole stack. It has no stable interface, so its name carries the version.
lib_core = shared_library(
  'tepui-' + meson.project_version(),
  files(
    'config.cpp',
    'context.cpp',
    'debug.cpp',
    'device.cpp',
    'display.cpp',
    'dma_buf.cpp',
    'image.cpp',
    'surface.cpp',
    'surface_calls.cpp',
    'surface_creation.cpp',
    'sync.cpp',
    'vendor.cpp',
  ),
  # Not in GLX's archive, since symbols from archives are hidden.
  '../glx/entry.cpp',
  dependencies: [dep_gl, dep_wsi, dep_drivers, dep_glx, dep_glvnd],
  link_args: guest_link_args + ['-Wl,--version-script,' + meson.current_source_dir() / 'core.map'],
  link_depends: 'core.map',
  install: true,
  install_dir: private_dir,
)

# Each loader may also be reached through a link, from the library folder or from libgbm's.
loader_options = {
  'include_directories': inc_src,
  'dependencies': dep_glvnd,
  'link_with': lib_core,
  # They call nothing of libc's, but Debian wants every library to name it.
  'link_args': guest_link_args + ['-Wl,--push-state,--no-as-needed,-lc,--pop-state'],
  'install': true,
  'install_dir': private_dir,
  'install_rpath': '$ORIGIN:$ORIGIN/tepui:$ORIGIN/../tepui',
}
tepui_libraries = [
  shared_module('EGL_tepui.so', 'loader.cpp', name_suffix: '0', kwargs: loader_options),
  shared_module('GLX_tepui.so', '../glx/loader.cpp', name_suffix: '0', kwargs: loader_options),
  shared_module('tepui_gbm', 'gbm_loader.cpp', name_prefix: '', kwargs: loader_options),
]

# The installed file names no folder, so that the tree can be moved.
foreach name, folder : {'uninstalled.json': meson.current_build_dir() + '/', 'vendor.json': ''}
  vendor_file = configure_file(
    input: 'vendor.json.in',
    output: name,
    configuration: {'folder': folder.replace('\\', '\\\\').replace('"', '\\"')},
    install: folder == '',
    install_dir: private_dir,
  )
endforeach

if get_option('default-vendor')
  # libglvnd tries vendors in the order of these files' names, and Mesa's is 50.
  install_data(vendor_file, rename: '10_tepui.json', install_dir: get_option('datadir') / 'glvnd/egl_vendor.d')
  install_data('../glx/20-tepui.conf', install_dir: get_option('datadir') / 'X11/xorg.conf.d')
  foreach name : ['libEGL_tepui.so.0', 'libGLX_tepui.so.0']
    install_symlink(name, pointing_to: 'tepui' / name, install_dir: get_option('libdir'))
  endforeach
  # libgbm looks for the name of the kernel's driver: a GPU's, or that of a display beside a Mali.
  foreach name : ['amdgpu', 'panfrost', 'rockchip', 'meson', 'exynos', 'sun4i-drm']
    install_symlink(name + '_gbm.so', pointing_to: '../tepui/tepui_gbm.so', install_dir: get_option('libdir') / 'gbm')
  endforeach
endif

# For tests that load Tepui as programs do.
tepui_env = environment({
  '__EGL_VENDOR_LIBRARY_FILENAMES': meson.current_build_dir() / 'uninstalled.json',
  'GBM_BACKEND': 'tepui',
  'GBM_BACKENDS_PATH': meson.current_build_dir(),
})
