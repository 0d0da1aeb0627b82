midgard_deps = [dep_mali_hw, dep_nir]

dep_midgard = declare_dependency(
  link_with: static_library(
    'midgard',
    files(
      'allocate_registers.cpp',
      'check.cpp',
      'coalesce.cpp',
      'compiler.cpp',
      'emit.cpp',
      'expand_arithmetic.cpp',
      'graph.cpp',
      'ir.cpp',
      'liveness.cpp',
      'order.cpp',
      'place_uniforms.cpp',
      'prepare.cpp',
      'regroup.cpp',
      'route_operands.cpp',
      'schedule.cpp',
      'select.cpp',
      'select_arithmetic.cpp',
      'select_memory.cpp',
      'simplify.cpp',
      'speculate.cpp',
      'spill.cpp',
      'split_coordinates.cpp',
      'uniforms.cpp',
    ),
    dependencies: midgard_deps,
  ),
  dependencies: midgard_deps,
)
