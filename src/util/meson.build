util_deps = [
  dependency('threads'),
  dependency('libzstd'),
  dependency('fmt').partial_dependency(includes: true),
  dependency('libxxhash').partial_dependency(includes: true),
]
util_files = files('debug.cpp', 'hash.cpp', 'text.cpp', 'worker_pool.cpp')
foreach name : ['arena.cpp', 'disk_cache.cpp', 'blob.cpp', 'build_id.cpp']
  if fs.exists(name)
    util_files += files(name)
  endif
endforeach

dep_util = declare_dependency(
  link_with: static_library('util', util_files, include_directories: inc_src, dependencies: util_deps),
  include_directories: inc_src,
  dependencies: util_deps,
)
