midgard_deps = [dep_mali_hw, dep_nir]

dep_midgard = declare_dependency(
  link_with: static_library(
    'midgard',
    files(
      'allocate_registers.cpp',
      'bind_pipes.cpp',
      'check.cpp',
      'coalesce.cpp',
      'compiler.cpp',
      'emit.cpp',
      'expand_arithmetic.cpp',
      'ir.cpp',
      'liveness.cpp',
      'order.cpp',
      'place_uniforms.cpp',
      'prepare.cpp',
      'regroup.cpp',
      'schedule.cpp',
      'select.cpp',
      'select_arithmetic.cpp',
      'select_memory.cpp',
      'simplify.cpp',
      'speculate.cpp',
      'spill.cpp',
      'uniforms.cpp',
    ),
    dependencies: midgard_deps,
  ),
  dependencies: midgard_deps,
)
