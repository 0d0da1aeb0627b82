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
)

lib_egl = shared_library(
  'EGL_tepui',
  'loader.cpp',
  soversion: '0',
  include_directories: inc_src,
  dependencies: dep_glvnd,
  link_with: lib_core,
  link_args: guest_link_args,
  install: true,
  install_rpath: '$ORIGIN',
)

lib_glx = shared_library(
  'GLX_tepui',
  '../glx/loader.cpp',
  soversion: '0',
  include_directories: inc_src,
  dependencies: dep_glvnd,
  link_with: lib_core,
  link_args: guest_link_args,
  install: true,
  install_rpath: '$ORIGIN',
)

# libglvnd tries vendors in the order of these files' names, so an installed Tepui comes after Mesa's 50.
vendor_dir = get_option('datadir') / 'glvnd/egl_vendor.d'
foreach name, folder : {
  'uninstalled.json': meson.current_build_dir(),
  '60_tepui.json': get_option('prefix') / get_option('libdir'),
}
  configure_file(
    input: 'vendor.json.in',
    output: name,
    configuration: {'folder': folder.replace('\\', '\\\\').replace('"', '\\"')},
    install: name != 'uninstalled.json',
    install_dir: vendor_dir,
  )
endforeach
uninstalled_vendor = meson.current_build_dir() / 'uninstalled.json'

# For tests that load Tepui as programs do.
tepui_env = environment({'__EGL_VENDOR_LIBRARY_FILENAMES': uninstalled_vendor})
tepui_libraries = [lib_egl, lib_glx]
