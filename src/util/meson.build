util_deps = [
  dependency('threads'),
  dependency('libzstd'),
  dependency('fmt').partial_dependency(includes: true),
  dependency('libxxhash').partial_dependency(includes: true),
]
util_files = files(
  'blob.cpp',
  'build_id.cpp',
  'debug.cpp',
  'disk_cache.cpp',
  'hash.cpp',
  'text.cpp',
  'worker_pool.cpp',
)

dep_util = declare_dependency(
  link_with: static_library('util', util_files, include_directories: inc_src, dependencies: util_deps),
  include_directories: inc_src,
  dependencies: util_deps,
)
