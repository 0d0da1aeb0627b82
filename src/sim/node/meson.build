# It replaces both the plain and the 64-bit file calls, and is loaded into programs without a sanitizer.
lib_sim_node = shared_module(
  'tepui-node',
  files('calls.cpp', 'client.cpp', 'paths.cpp'),
  include_directories: inc_src,
  dependencies: dep_drm_headers,
  cpp_args: ['-U_FILE_OFFSET_BITS', '-U_FORTIFY_SOURCE', '-fno-exceptions', '-fno-sanitize=all'],
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: private_dir,
)
