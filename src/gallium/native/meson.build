native_deps = [dep_aux, dep_drm]
dep_native = declare_dependency(
  link_with: static_library('native', files('context.cpp', 'memory.cpp', 'queue.cpp'), dependencies: native_deps),
  dependencies: native_deps,
)
